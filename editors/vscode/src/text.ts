import * as vscode from 'vscode';

/**
 * VS Code reads `$(name)` as an icon and `[text](target)` as a link in status items, quick picks, notifications
 * and view messages, and has no escape that works in all of them. An invisible word joiner breaks up both forms.
 */
export function plain(text: string): string {
  return text.replace(/([$\]])\(/g, '$1\u2060(');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Shows a notification, such as why a command had nothing to do. */
export function inform(message: string): void {
  void vscode.window.showInformationMessage(plain(message));
}
