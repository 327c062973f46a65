import * as vscode from 'vscode';
import { plain } from './text';

export interface Choice<T> {
  value: T;
  label: string;
  icon?: string;
  description?: string;
  detail?: string;
  picked?: boolean;
}

/** A string is a heading for the choices after it. */
export type Choices<T> = (Choice<T> | string)[];

function rowsOf<T>(choices: Choices<T>): (vscode.QuickPickItem & { value?: T })[] {
  return choices.map((choice) =>
    typeof choice === 'string'
      ? { label: plain(choice), kind: vscode.QuickPickItemKind.Separator }
      : {
          value: choice.value,
          picked: choice.picked,
          label: plain(choice.label),
          iconPath: choice.icon === undefined ? undefined : new vscode.ThemeIcon(choice.icon),
          description: choice.description && plain(choice.description),
          detail: choice.detail && plain(choice.detail),
        },
  );
}

export async function pick<T>(prompt: string, choices: Choices<T>): Promise<T | undefined> {
  const options = { placeHolder: plain(prompt), matchOnDescription: true };
  return (await vscode.window.showQuickPick(rowsOf(choices), options))?.value;
}

export async function pickSeveral<T>(prompt: string, choices: Choices<T>): Promise<T[]> {
  const rows = await vscode.window.showQuickPick(rowsOf(choices), { placeHolder: plain(prompt), canPickMany: true });
  return rows?.flatMap((row) => (row.value === undefined ? [] : [row.value])) ?? [];
}
