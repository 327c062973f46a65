import * as vscode from 'vscode';
import type { Item, Place, Position, Subject } from './protocol';
import { inform } from './text';

/** The cursor, if it is in a file. */
export function cursor(): Position | undefined {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== 'file') return undefined;
  const { line, character } = editor.selection.active;
  return { textDocument: { uri: editor.document.uri.toString() }, position: { line, character } };
}

export function requireCursor(): Position {
  const position = cursor();
  if (!position) throw new Error('Put the cursor in a source file first.');
  return position;
}

/** Returns a command's target: the function of the row whose menu ran it, or else the cursor position. */
export function subjectOf(row?: { item?: Item }): Subject {
  return row?.item?.function === undefined ? requireCursor() : { function: row.item.function };
}

export async function showSource(place: Place, options: vscode.TextDocumentShowOptions = {}): Promise<void> {
  if (place.uri === undefined) {
    inform('The source of this code is not on this machine.');
    return;
  }
  const editor = await vscode.window.showTextDocument(vscode.Uri.parse(place.uri), options);
  if (place.line === undefined || place.line >= editor.document.lineCount) {
    inform('That line has changed since the build.');
    return;
  }
  const start = new vscode.Position(place.line, editor.document.lineAt(place.line).firstNonWhitespaceCharacterIndex);
  editor.selection = new vscode.Selection(start, start);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}
