import * as vscode from 'vscode';
import type { Context } from './context';
import { userSetting } from './settings';
import { plain } from './text';

async function reportFailure(reason: string): Promise<void> {
  const action = await vscode.window.showErrorMessage(
    plain(reason),
    { title: 'Restart', command: ['heatline.restart'] as const },
    { title: 'Open Settings', command: ['workbench.action.openSettings', 'heatline.serverPath'] as const },
    { title: 'Show Log', command: ['heatline.showLog'] as const },
  );
  if (!action) return;
  const [command, ...parameters] = action.command;
  await vscode.commands.executeCommand(command, ...parameters);
}

/** Starts the server, forwards setting changes to it, and reports its failures. */
export function activateLifecycle(context: Context): void {
  const { server } = context;
  context.own(server.log);
  context.own(server.onFailure(reportFailure));
  context.command('restart', () => server.restart());
  context.command('showLog', () => {
    server.log.show();
  });

  let serverPath = userSetting('serverPath');
  context.own(
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (!change.affectsConfiguration('heatline')) return;
      const before = serverPath;
      serverPath = userSetting('serverPath');
      void (serverPath === before ? server.sendSettings() : server.restart());
    }),
  );
  context.own(vscode.workspace.onDidGrantWorkspaceTrust(() => server.sendSettings()));
  context.own(
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (document.uri.scheme === 'file' && contentChanges.length > 0) server.noteEdit();
    }),
  );
  void server.restart();
}
