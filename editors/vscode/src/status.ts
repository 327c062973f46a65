import * as vscode from 'vscode';
import { type Context, setCondition } from './context';
import type { Status } from './protocol';
import type { Server } from './server';
import { plain } from './text';

const icons: Record<Status['state'], string> = {
  empty: 'flame',
  waiting: 'record',
  loading: 'loading~spin',
  ready: 'flame',
  failed: 'error',
};

function draw(item: vscode.StatusBarItem, { status, failure }: Server): void {
  const broken = failure !== undefined || status?.state === 'failed';
  item.backgroundColor = broken ? new vscode.ThemeColor('statusBarItem.errorBackground') : undefined;
  if (!status) {
    item.text = broken ? '$(error) Heatline is not running' : '$(loading~spin) Heatline';
    item.tooltip = failure;
    return;
  }
  const { state, summary, view, problems, profile, baseline } = status;
  // The count comes first because VS Code cuts a long item off.
  const warnings = problems.length > 0 ? ` $(warning) ${problems.length} ·` : '';
  item.text = `$(${view.enabled ? icons[state] : 'eye-closed'})${warnings} ${plain(summary)}`;
  item.tooltip = [
    `Heatline: ${summary}`,
    ...(profile ? [profile] : []),
    ...(baseline ? [`Compared with ${baseline}`] : []),
    ...problems.map((problem) => problem.cause),
  ].join('\n');
}

function publishConditions({ status, failure, hasProfile }: Server): void {
  setCondition('state', failure === undefined ? (status?.state ?? 'loading') : 'stopped');
  setCondition('hasProfile', hasProfile);
  setCondition('comparing', Boolean(status?.baseline));
  setCondition('filtered', Object.keys(status?.view.filter ?? {}).length > 0);
}

export function activateStatus(context: Context): void {
  const { server } = context;
  const item = context.own(vscode.window.createStatusBarItem('status', vscode.StatusBarAlignment.Left, 0));
  item.name = 'Heatline';
  item.command = 'heatline.showStatus';
  context.own(
    server.onStatus(() => {
      draw(item, server);
      item.show();
      publishConditions(server);
    }),
  );
}
