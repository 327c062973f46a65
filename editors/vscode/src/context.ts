import * as vscode from 'vscode';
import { type Server, wasSuperseded } from './server';
import { messageOf, plain } from './text';

/** The status bar items, from left to right. */
const statusItems = ['status', 'change', 'stale'] as const;

/** The shared state and registration helpers that each feature receives on activation. */
export class Context {
  constructor(
    readonly extension: vscode.ExtensionContext,
    readonly server: Server,
  ) {}

  /** Disposes of `disposable` when the extension is deactivated. */
  own<T extends vscode.Disposable>(disposable: T): T {
    this.extension.subscriptions.push(disposable);
    return disposable;
  }

  /** Registers `heatline.NAME`. Shows its errors as plain text, which VS Code's own error report would not do. */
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

  /** Creates an initially hidden status bar item that runs `heatline.COMMAND`. */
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
