import * as vscode from 'vscode';
import type { Context } from './context';
import type { Published } from './protocol';

/**
 * Keeps the last marks that the server published for each document, and paints them on every editor that shows it.
 * Marks for another version of the text are never painted; until newer ones come, VS Code moves the old ones along.
 * Returns a way to look up a document's last marks.
 */
export function keepPainted<Marks extends Published>(
  context: Context,
  onPublish: vscode.Event<Marks>,
  paint: (editor: vscode.TextEditor, marks: Marks | undefined) => void,
): (document: vscode.TextDocument) => Marks | undefined {
  const published = new Map<string, Marks>();
  const marksOf = (document: vscode.TextDocument): Marks | undefined => published.get(document.uri.toString());
  const repaint = (editors: readonly vscode.TextEditor[]): void => {
    for (const editor of editors) {
      const marks = marksOf(editor.document);
      if (!marks || marks.version === editor.document.version) paint(editor, marks);
    }
  };

  context.own(
    onPublish((marks) => {
      // VS Code and the server may escape the same URI differently, so normalize it.
      published.set(vscode.Uri.parse(marks.uri).toString(), marks);
      repaint(vscode.window.visibleTextEditors.filter((editor) => marksOf(editor.document) === marks));
    }),
  );
  context.own(
    context.server.onStatus(() => {
      if (context.server.status) return;
      published.clear();
      repaint(vscode.window.visibleTextEditors);
    }),
  );
  context.own(vscode.window.onDidChangeVisibleTextEditors(repaint));
  context.own(vscode.workspace.onDidCloseTextDocument((document) => published.delete(document.uri.toString())));
  return marksOf;
}

/** A line without its indentation: a mark on that range follows the text when a line is opened above or below. */
export function textOf(document: vscode.TextDocument, line: number): vscode.Range {
  const text = document.lineAt(Math.min(line, document.lineCount - 1));
  return text.range.with(text.range.start.translate(0, text.firstNonWhitespaceCharacterIndex));
}

export function createMark(context: Context, look: vscode.DecorationRenderOptions): vscode.TextEditorDecorationType {
  const rangeBehavior = vscode.DecorationRangeBehavior.ClosedClosed;
  return context.own(vscode.window.createTextEditorDecorationType({ isWholeLine: true, rangeBehavior, ...look }));
}

/** One of the colours that package.json contributes. */
export function colour(name: string): vscode.ThemeColor {
  return new vscode.ThemeColor(`heatline.${name}`);
}
