import * as vscode from 'vscode';
import { askForAddress } from './address';
import type { Context } from './context';

/** Shows the server's explanation of its file search, or of one address, in a read-only document. */
export function activateExplain(context: Context): void {
  const uri = vscode.Uri.parse('heatline:Heatline explanation.txt');
  const changed = context.own(new vscode.EventEmitter<vscode.Uri>());
  let text = '';
  context.own(
    vscode.workspace.registerTextDocumentContentProvider(uri.scheme, {
      onDidChange: changed.event,
      provideTextDocumentContent: () => text,
    }),
  );
  const explain = async (address?: string): Promise<void> => {
    ({ text } = await context.server.request('heatline/explain', { address }));
    changed.fire(uri);
    await vscode.window.showTextDocument(uri);
  };
  context.command('explain', () => explain());
  context.command('explainAddress', async (given?: string) => {
    const address = given ?? (await askForAddress());
    if (address) await explain(address);
  });
}
