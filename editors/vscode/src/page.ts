import * as vscode from 'vscode';
import type { Context } from './context';
import { pick } from './picks';
import { inform } from './text';

export function activatePage(context: Context): void {
  context.command('exportPage', async () => {
    const source = await pick('Export as a page', [
      { label: 'With the text of your sampled functions', icon: 'code', value: true },
      { label: 'Without source text', icon: 'eye-closed', value: false },
    ]);
    if (source === undefined) return;
    const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
    const defaultUri = folder && vscode.Uri.joinPath(folder, 'profile.html');
    const file = await vscode.window.showSaveDialog({ defaultUri, filters: { HTML: ['html'] } });
    if (!file) return;
    // The dialog has asked before replacing a file.
    const { path } = await context.server.request('heatline/exportPage', { path: file.fsPath, source, force: true });
    inform(`Wrote ${path}`);
  });
}
