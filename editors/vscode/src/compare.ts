import * as vscode from 'vscode';
import type { Context } from './context';
import { colour } from './marks';
import { askForProfile } from './profiles';
import type { Item } from './protocol';
import { Row, rowOf, RowView } from './rows';
import type { Server } from './server';

function group(label: string, items: Item[], icon: vscode.ThemeIcon): Row[] {
  if (items.length === 0) return [];
  const row = new Row(label, vscode.TreeItemCollapsibleState.Expanded);
  row.iconPath = icon;
  row.children = () => items.map((item) => rowOf(item));
  return [row];
}

async function changeRows(server: Server): Promise<Row[]> {
  if (!server.status?.baseline) return [];
  const changes = await server.request('heatline/changes', {});
  const down = new vscode.ThemeIcon('arrow-down', colour('betterForeground'));
  const up = new vscode.ThemeIcon('arrow-up', colour('worseForeground'));
  return [
    ...group('Gains', changes.gains, down),
    ...group('Losses', changes.losses, up),
    ...group('Gains by function', changes.functionGains, down),
    ...group('Losses by function', changes.functionLosses, up),
    ...group('Baseline cost with no line today', changes.unmatched, new vscode.ThemeIcon('diff-removed')),
  ];
}

/** Registers the commands that choose a baseline, and the view that lists the changes. */
export function activateCompare(context: Context): void {
  const { server } = context;
  new RowView(context, 'changes', () => changeRows(server));
  const compare = async (path?: string): Promise<void> => {
    await server.request('heatline/compare', { path });
  };
  context.command('compareWithPrevious', () => compare());
  context.command('compareWithFile', async () => {
    const path = await askForProfile(server, 'The profile to compare with');
    if (path !== undefined) await compare(path);
  });
  context.command('stopComparing', () => server.request('heatline/stopComparing', {}));
}
