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

/** Omits the overall change, which has its own item: VS Code truncates items at 40% of the window's width. */
function withoutChange({ summaryParts, change }: Status): string {
  return summaryParts.filter((part) => part !== change).join(' · ');
}

function drawSummary(item: vscode.StatusBarItem, { status, failure }: Server): void {
  const broken = failure !== undefined || status?.state === 'failed';
  item.backgroundColor = broken ? new vscode.ThemeColor('statusBarItem.errorBackground') : undefined;
  if (!status) {
    item.text = broken ? '$(error) Heatline is not running' : '$(loading~spin) Heatline';
    item.tooltip = failure;
    return;
  }
  const { state, summary, view, profile, baseline } = status;
  const problems = status.problems.filter(({ severity }) => severity !== 'note');
  if (problems[0]?.severity === 'error')
    item.backgroundColor ??= new vscode.ThemeColor('statusBarItem.warningBackground');
  // The count comes first because VS Code cuts a long item off.
  const warnings = problems.length > 0 ? ` $(warning) ${problems.length} ·` : '';
  item.text = `$(${view.enabled ? icons[state] : 'eye-closed'})${warnings} ${plain(withoutChange(status))}`;
  item.tooltip = [
    `Heatline: ${summary}`,
    ...(profile ? [profile] : []),
    ...(baseline ? [`Compared with ${baseline}`] : []),
    ...problems.map((problem) => problem.cause),
  ].join('\n');
}

function drawChange(item: vscode.StatusBarItem, { status }: Server): void {
  const change = status?.change;
  if (!change) {
    item.hide();
    return;
  }
  item.text = `$(git-compare) ${plain(change)}`;
  item.tooltip = `${change}\nClick for the gains and losses.`;
  item.show();
}

function publishConditions({ status, failure, hasProfile }: Server): void {
  setCondition('state', failure === undefined ? (status?.state ?? 'loading') : 'stopped');
  setCondition('hasProfile', hasProfile);
  setCondition('comparing', Boolean(status?.baseline));
  setCondition('filtered', Object.keys(status?.view.filter ?? {}).length > 0);
}

export function activateStatus(context: Context): void {
  const { server } = context;
  const summary = context.statusItem('status', 'Heatline', 'showStatus');
  const change = context.statusItem('change', 'Heatline: Overall Change', 'changes.focus');
  context.own(
    server.onStatus(() => {
      drawSummary(summary, server);
      summary.show();
      drawChange(change, server);
      publishConditions(server);
    }),
  );
}
