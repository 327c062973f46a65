import * as vscode from 'vscode';

const pathSettings = ['profile', 'baseline', 'binaries', 'sysroot', 'debugDirs', 'sourceMap', 'kallsyms'];
const viewSettings = [
  'event',
  'moreEvents',
  'metric',
  'relativeTo',
  'compareBy',
  'drift',
  'minPercent',
  'showStale',
  'asRecorded',
  'assemblySyntax',
];

/**
 * A setting as the user made it, whatever the workspace says. The scopes in package.json are not enough:
 * VS Code matches them against whole keys, so `"heatline": {"serverPath": …}` gets past them.
 */
export function userSetting(name: string): unknown {
  const values = vscode.workspace.getConfiguration('heatline').inspect(name);
  return values?.globalValue ?? values?.defaultValue;
}

/** Returns the `heatline` settings to send to the server. Paths from an untrusted workspace are ignored. */
export function serverSettings(): Record<string, unknown> {
  const section = vscode.workspace.getConfiguration('heatline');
  const settings: Record<string, unknown> = { debuginfod: userSetting('debuginfod'), cache: userSetting('cache') };
  for (const name of viewSettings) settings[name] = section.get(name);
  for (const name of pathSettings) settings[name] = vscode.workspace.isTrusted ? section.get(name) : userSetting(name);
  return settings;
}
