import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { Context } from './context';
import { amend, leaveOutThread } from './filters';
import type { FromPage, ToPage } from './flame_messages';
import type { Place } from './protocol';
import { type Server, wasSuperseded } from './server';
import { showSource } from './source';
import { inform, messageOf } from './text';

/** Returns the webview's HTML. It contains no profile data, which arrives later in messages. */
function pageOf(webview: vscode.Webview, folder: vscode.Uri): string {
  const nonce = randomUUID();
  const file = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString();
  return `<!DOCTYPE html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy"
              content="default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'">
        <link rel="stylesheet" nonce="${nonce}" href="${file('flame.css')}">
      </head>
      <body>
        <header>
          <span id="title"></span>
          <output id="matched"></output>
          <input id="search" type="search" placeholder="Search" aria-label="Search functions">
          <button id="invert" aria-pressed="false" title="Start from where the time is spent">Inverted</button>
          <button id="reset" title="Show the whole graph (Escape)">Reset Zoom</button>
        </header>
        <section id="timeline" aria-label="Timeline"></section>
        <main><div id="graph"></div></main>
        <footer id="details"></footer>
        <script nonce="${nonce}" src="${file('flame.js')}"></script>
      </body>
    </html>`;
}

async function drawingOf(server: Server, inverted: boolean): Promise<ToPage | undefined> {
  if (!server.hasProfile) {
    const isLoading = (server.status?.state ?? 'loading') === 'loading';
    return { kind: 'notice', text: server.failure ?? (isLoading ? 'Loading the profile…' : 'No profile is loaded.') };
  }
  try {
    const graph = await server.request('heatline/flameGraph', { inverted });
    // Not every format has times.
    const timeline = await server.request('heatline/timeline', { slices: 200, rows: 8 }).catch(() => undefined);
    return { kind: 'graph', graph, inverted, timeline, filter: server.status?.view.filter ?? {} };
  } catch (error) {
    return wasSuperseded(error) ? undefined : { kind: 'notice', text: messageOf(error) };
  }
}

/** Opens the source in another group, so that the graph stays in sight. */
function showBeside(panel: vscode.WebviewPanel, place: Place): Promise<void> {
  const other = vscode.window.tabGroups.all.find((group) => group.viewColumn !== panel.viewColumn);
  return showSource(place, { viewColumn: other?.viewColumn ?? vscode.ViewColumn.Beside, preserveFocus: true });
}

function fillPanel({ server, extension }: Context, panel: vscode.WebviewPanel): void {
  const folder = vscode.Uri.joinPath(extension.extensionUri, 'dist');
  const { webview } = panel;
  // A restored panel has the folder of the extension's version that opened it.
  webview.options = { enableScripts: true, localResourceRoots: [folder] };
  let inverted = false;
  let newest = 0;
  let overdue = false;
  const draw = async (): Promise<void> => {
    const turn = ++newest;
    overdue = !panel.visible;
    if (overdue) return;
    const drawing = await drawingOf(server, inverted);
    if (drawing && turn === newest) await webview.postMessage(drawing);
  };
  const receive = (message: FromPage): Promise<void> => {
    if (message.kind === 'open') return showBeside(panel, message.place);
    if (message.kind === 'leaveOut') return leaveOutThread(server, message.tid);
    // A message loses the members that are undefined, so it names those to remove.
    if (message.kind === 'filter')
      return amend(server, Object.fromEntries(message.parts.map((part) => [part, message.filter[part]])));
    inverted = message.inverted;
    return draw();
  };
  const listeners = vscode.Disposable.from(
    webview.onDidReceiveMessage((message: FromPage) =>
      receive(message).catch((error: unknown) => {
        if (!wasSuperseded(error)) inform(messageOf(error));
      }),
    ),
    server.onOutdated(draw),
    server.onStatus(() => server.hasProfile || draw()),
  );
  panel.onDidChangeViewState(() => overdue && draw());
  panel.onDidDispose(() => {
    newest++;
    listeners.dispose();
  });
  webview.html = pageOf(webview, folder);
}

export function activateFlame(context: Context): void {
  const viewType = 'heatline.flame';
  let shown: vscode.WebviewPanel | undefined;
  const adopt = (panel: vscode.WebviewPanel): void => {
    // VS Code restores a panel when it comes into view, by which time the command may have opened another.
    shown?.dispose();
    shown = panel;
    panel.onDidDispose(() => (shown = undefined));
    fillPanel(context, panel);
  };
  context.command('flameGraph', () => {
    const options = { retainContextWhenHidden: true };
    if (shown) shown.reveal();
    else adopt(vscode.window.createWebviewPanel(viewType, 'Flame Graph', vscode.ViewColumn.Beside, options));
  });
  context.own(
    vscode.window.registerWebviewPanelSerializer(viewType, {
      deserializeWebviewPanel(panel) {
        adopt(panel);
        return Promise.resolve();
      },
    }),
  );
}
