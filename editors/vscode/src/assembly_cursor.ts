import * as vscode from 'vscode';
import type { AssemblyDocuments } from './assembly_documents';
import type { Context } from './context';
import { createMark } from './marks';
import type { Assembly } from './protocol';

function isIn(editor: vscode.TextEditor, uri: string): boolean {
  return vscode.Uri.parse(uri).toString() === editor.document.uri.toString();
}

/** The rows of the line at the source's cursor, the hottest first. */
function rowsOf({ rows, places }: Assembly, source: vscode.TextEditor): number[] {
  const place = places.findIndex(({ uri, line }) => line === source.selection.active.line && isIn(source, uri));
  const heatOf = (row: number): number => rows[row]?.heat ?? 0;
  return rows
    .flatMap((row, index) => (row.places.includes(place) ? [index] : []))
    .sort((a, b) => heatOf(b) - heatOf(a));
}

/** The lines in `source` of the inline chain at `row`, the innermost first. */
function linesOf({ rows, places }: Assembly, row: number, source: vscode.TextEditor): number[] {
  const chain = rows[row]?.places.flatMap((index) => places[index] ?? []) ?? [];
  return chain.filter(({ uri }) => isIn(source, uri)).map(({ line }) => line);
}

/** Marks the counterparts of the cursor's line: its instructions, or an instruction's source lines. */
export function activateAssemblyCursor(context: Context, documents: AssemblyDocuments): void {
  const mark = createMark(context, {
    borderColor: new vscode.ThemeColor('focusBorder'),
    borderStyle: 'solid',
    borderWidth: '0 0 0 3px',
    backgroundColor: new vscode.ThemeColor('editor.wordHighlightBackground'),
    overviewRulerColor: new vscode.ThemeColor('focusBorder'),
    overviewRulerLane: vscode.OverviewRulerLane.Left,
  });
  const counterpartsIn = (editor: vscode.TextEditor, active: vscode.TextEditor): number[] => {
    const [from, to] = [documents.of(active.document), documents.of(editor.document)];
    if (from && !to) return documents.isCurrent(from) ? linesOf(from, active.selection.active.line, editor) : [];
    return to && !from && documents.isCurrent(to) ? rowsOf(to, active) : [];
  };
  const follow = (): void => {
    const active = vscode.window.activeTextEditor;
    for (const editor of vscode.window.visibleTextEditors) {
      const ranges = (active ? counterpartsIn(editor, active) : []).map((line) => new vscode.Range(line, 0, line, 0));
      editor.setDecorations(mark, ranges);
      if (ranges[0]) editor.revealRange(ranges[0], vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  };
  context.own(vscode.window.onDidChangeTextEditorSelection(follow));
  context.own(vscode.window.onDidChangeActiveTextEditor(follow));
  context.own(documents.onRevised(follow));
}
