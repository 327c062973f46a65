import * as vscode from 'vscode';
import type { Context } from './context';
import { colour, createMark, keepPainted, textOf } from './marks';
import type { Annotations } from './protocol';

/** Nothing if every sampled function of the file has its counts. */
function reasonOf({ staleReason, functions }: Annotations): string | undefined {
  if (staleReason !== undefined || functions.every((total) => total.staleReason === undefined)) return staleReason;
  return 'Some functions of this file have changed since the build.';
}

/** Says why a file has no counts, or doubtful ones: on its first line and, as that scrolls away, in the status bar. */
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
