import * as vscode from 'vscode';
import { type Server, wasSuperseded } from './server';
import { messageOf, plain } from './text';

/** From left to right. */
const statusItems = ['status', 'change', 'stale'] as const;

/** What every feature is given. */
export class Context {
  constructor(
    readonly extension: vscode.ExtensionContext,
    readonly server: Server,
  ) {}

  /** Keeps something until the extension is deactivated. */
  own<T extends vscode.Disposable>(disposable: T): T {
    this.extension.subscriptions.push(disposable);
    return disposable;
  }

  /** Registers `heatline.NAME`. What it throws is shown as text, which VS Code's own report would not do. */
  command(name: string, run: (...parameters: never[]) => unknown): void {
    const guarded = async (...parameters: never[]): Promise<void> => {
      try {
        await run(...parameters);
      } catch (error) {
        if (!wasSuperseded(error)) void vscode.window.showErrorMessage(plain(`Heatline: ${messageOf(error)}`));
      }
    };
    this.own(vscode.commands.registerCommand(`heatline.${name}`, guarded));
  }

  /** A hidden item of the status bar, which runs `heatline.COMMAND`. */
  statusItem(id: (typeof statusItems)[number], name: string, command: string): vscode.StatusBarItem {
    const priority = -statusItems.indexOf(id);
    const item = this.own(vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Left, priority));
    item.name = name;
    item.command = `heatline.${command}`;
    return item;
  }
}

/** Sets `heatline.NAME` for the `when` clauses of package.json. */
export function setCondition(name: string, value: boolean | string): void {
  void vscode.commands.executeCommand('setContext', `heatline.${name}`, value);
}
