import * as vscode from 'vscode';
import type { Context } from './context';
import { type Choice, type Choices, pick } from './picks';
import type { Problem } from './protocol';
import type { Server } from './server';
import { plain } from './text';

type Action = () => Thenable<unknown>;

function commandChoice(icon: string, label: string, command: string): Choice<Action> {
  return { icon, label, value: () => vscode.commands.executeCommand(`heatline.${command}`) };
}

/** A quick pick truncates long text, so choosing a problem shows its full message in a dialog. */
function problemChoice({ code, severity, cause, remedy, message }: Problem): Choice<Action> {
  const showWhole = async (): Promise<void> => {
    const options = { modal: true, detail: plain(message) };
    const explain = await vscode.window.showWarningMessage(`Heatline: ${code}`, options, 'Show the Files Tried');
    if (explain) await vscode.commands.executeCommand('heatline.explain');
  };
  return { icon: severity === 'note' ? 'info' : severity, label: cause, detail: remedy, value: showWhole };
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
  const notes = status.problems.filter(({ severity }) => severity === 'note');
  const showNotes = async (): Promise<void> => {
    const action = await pick('Gaps that healthy recordings have too', notes.map(problemChoice));
    await action?.();
  };
  return [
    'Problems',
    ...status.problems.filter((problem) => !notes.includes(problem)).map(problemChoice),
    ...(notes.length > 0 ? [{ icon: 'info', label: 'Notes on code without lines or sources…', value: showNotes }] : []),
    'Profile',
    commandChoice('record', 'Record…', 'record'),
    commandChoice('watch', 'Record with waits…', 'recordWaits'),
    commandChoice('symbol-numeric', 'Count runs…', 'countRuns'),
    commandChoice('debug-rerun', 'Record again', 'recordAgain'),
    commandChoice('folder-opened', 'Choose a profile…', 'chooseProfile'),
    ...(hasProfile ? viewChoices : []),
    ...serverChoices,
  ];
}

/** Registers the status item's menu, which lists the problems and the commands that currently apply. */
export function activateMenu(context: Context): void {
  const { server } = context;
  context.command('showStatus', async () => {
    const action = await pick(server.failure ?? server.status?.summary ?? 'Heatline', menuOf(server));
    await action?.();
  });
}
