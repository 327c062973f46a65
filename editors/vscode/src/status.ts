import * as vscode from 'vscode';
import { type Context, setCondition } from './context';
import type { Problem, Status } from './protocol';
import type { Server } from './server';
import { type Choice, type Choices, pick, plain } from './text';

type Action = () => Thenable<unknown>;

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

function commandChoice(icon: string, label: string, command: string): Choice<Action> {
  return { icon, label, value: () => vscode.commands.executeCommand(`heatline.${command}`) };
}

/** A row of a quick pick cuts long text off, so choosing it shows the whole. */
function problemChoice({ code, cause, remedy, message }: Problem): Choice<Action> {
  const showWhole = async (): Promise<void> => {
    const options = { modal: true, detail: plain(message) };
    const explain = await vscode.window.showWarningMessage(`Heatline: ${code}`, options, 'Show the Files Tried');
    if (explain) await vscode.commands.executeCommand('heatline.explain');
  };
  return { icon: 'warning', label: cause, detail: remedy, value: showWhole };
}

function menuOf({ status, hasProfile }: Server): Choices<Action> {
  const serverChoices = [
    'Server',
    commandChoice('debug-restart', 'Restart the server', 'restart'),
    commandChoice('output', 'Show the log', 'showLog'),
  ];
  if (!status) return serverChoices;
  const viewChoices = [
    'View',
    commandChoice('eye', status.view.enabled ? 'Hide the counts' : 'Show the counts', 'toggle'),
    commandChoice('pulse', 'Choose the event…', 'chooseEvent'),
    commandChoice('symbol-operator', 'Choose the metric…', 'chooseMetric'),
    commandChoice('filter', 'Filter…', 'filter'),
    status.baseline
      ? commandChoice('close', 'Stop comparing', 'stopComparing')
      : commandChoice('git-compare', 'Compare with the previous run', 'compareWithPrevious'),
    commandChoice('flame', 'Show the flame graph', 'flameGraph'),
  ];
  return [
    'Problems',
    ...status.problems.map(problemChoice),
    'Profile',
    commandChoice('record', 'Record…', 'record'),
    commandChoice('folder-opened', 'Choose a profile…', 'chooseProfile'),
    ...(hasProfile ? viewChoices : []),
    ...serverChoices,
  ];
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
  context.command('showStatus', async () => {
    const action = await pick(server.failure ?? server.status?.summary ?? 'Heatline', menuOf(server));
    await action?.();
  });
}
