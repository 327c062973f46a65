import * as vscode from 'vscode';
import type { Context } from './context';
import { plain } from './text';

const lastCommandKey = 'recordedCommand';

/** Runs `perf record` where the user can see and stop it. The server notices the new profile by itself. */
export function activateRecord(context: Context): void {
  const memory = context.extension.workspaceState;
  let last: { terminal: vscode.Terminal; cwd: string } | undefined;
  const terminalIn = (cwd: string): vscode.Terminal => {
    if (last?.cwd !== cwd || !vscode.window.terminals.includes(last.terminal)) {
      const iconPath = new vscode.ThemeIcon('flame');
      last = { cwd, terminal: vscode.window.createTerminal({ name: 'Heatline', cwd, iconPath }) };
    }
    return last.terminal;
  };

  context.command('record', async () => {
    if (!vscode.workspace.isTrusted) throw new Error('Recording runs a program, so it needs a trusted workspace.');
    const command = await vscode.window.showInputBox({
      prompt: 'The command to record, as you would type it in a shell',
      placeHolder: './build/program arguments',
      value: memory.get<string>(lastCommandKey),
      ignoreFocusOut: true,
    });
    if (!command?.trim()) return;
    await memory.update(lastCommandKey, command);
    const { commandLine, cwd, refusal } = await context.server.request('heatline/recordCommand', { command });
    if (refusal) {
      // Recording may still work: the terminal can have another PATH, or a perf with capabilities.
      const options = { modal: true, detail: plain(refusal) };
      if (!(await vscode.window.showWarningMessage('perf cannot record here.', options, 'Run Anyway'))) return;
    }
    const terminal = terminalIn(cwd);
    terminal.show(true);
    terminal.sendText(commandLine);
  });
}
