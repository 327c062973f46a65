import * as vscode from 'vscode';
import type { Context } from './context';
import { colour, createMark, keepPainted, textOf } from './marks';
import type { Annotations } from './protocol';

/** Returns why a file is stale, or undefined if all of its sampled functions have their counts. */
function reasonOf({ staleReason, functions }: Annotations): string | undefined {
  if (staleReason !== undefined || functions.every((total) => total.staleReason === undefined)) return staleReason;
  return 'Some functions of this file have changed since the build.';
}

/** Shows why a file's counts are stale, on its first line and also in the status bar, which stays visible. */
export function activateStale(context: Context): void {
  const { server } = context;
  const notice = createMark(context, {
    after: { margin: '0 0 0 3ch', color: colour('staleForeground'), fontStyle: 'italic' },
  });
  const annotationsOf = keepPainted(context, server.onAnnotations, (editor, annotations?: Annotations) => {
    const texts = annotations?.staleReason === undefined ? [] : [`Stale profile: ${annotations.staleReason}`];
    const range = textOf(editor.document, 0);
    editor.setDecorations(
      notice,
      texts.map((contentText) => ({ range, renderOptions: { after: { contentText } } })),
    );
  });

  const item = context.statusItem('stale', 'Heatline: Stale File', 'toggleStale');
  item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
  const update = (): void => {
    const document = vscode.window.activeTextEditor?.document;
    const annotations = document && annotationsOf(document);
    const reason = annotations && reasonOf(annotations);
    if (reason === undefined) {
      item.hide();
      return;
    }
    const shown = server.status?.view.showStale;
    item.text = `$(history) Stale counts ${shown ? 'shown' : 'hidden'}`;
    item.tooltip = `${reason}\nClick to ${shown ? 'hide them' : 'show them at their recorded lines'}.`;
    item.show();
  };
  context.own(server.onAnnotations(update));
  context.own(server.onStatus(update));
  context.own(vscode.window.onDidChangeActiveTextEditor(update));
}
