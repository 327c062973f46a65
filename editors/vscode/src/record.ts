import * as vscode from 'vscode';
import { type Context, setCondition } from './context';
import { pick } from './picks';
import type { Probe, Recording } from './protocol';
import { requireCursor } from './source';
import { inform, plain } from './text';

const lastCommandKey = 'recordedCommand';
const waitsKey = 'recordedWaits';
const taskType = 'heatline';

/** Quotes a word for sh. It also parts each `${`, which VS Code would take for a variable of its own, or a command. */
function quoted(word: string): string {
  return `'${word.replaceAll("'", `'\\''`).replaceAll('${', () => `$''{`)}'`;
}

/** A task has a terminal to itself, in which nothing is typed, and which keeps the report after the run. */
function taskOf({ cwd, arguments: words }: Recording): vscode.Task {
  const script = `cd ${quoted(cwd)} && exec ${words.map(quoted).join(' ')}`;
  // The terminal's own folder serves only to follow links in the report.
  const execution = new vscode.ProcessExecution('/bin/sh', ['-c', script], { cwd: cwd.includes('${') ? '/' : cwd });
  const task = new vscode.Task({ type: taskType }, vscode.TaskScope.Workspace, 'Record', 'Heatline', execution, []);
  task.presentationOptions = {
    echo: false,
    clear: true,
    showReuseMessage: false,
    panel: vscode.TaskPanelKind.Dedicated,
  };
  return task;
}

/** Recording may work all the same: a terminal can have another PATH than the server. */
async function insists({ refusal, remedyCommand }: Recording): Promise<boolean> {
  const [copy, run] = ['Copy Command', 'Run Anyway'];
  const options = { modal: true, detail: plain(refusal ?? '') };
  const buttons = remedyCommand === undefined ? [run] : [copy, run];
  const answer = await vscode.window.showWarningMessage('perf cannot record here.', options, ...buttons);
  if (answer === copy) await vscode.commands.executeCommand('heatline.copy', remedyCommand);
  return answer === run;
}

/** Returns the way to count runs that the user has chosen, where the server has a question. */
async function chosenWay(recording: Recording): Promise<Recording | undefined> {
  const { question, choices = [] } = recording;
  if (question === undefined) return recording;
  const options = { modal: true, detail: plain(question) };
  const labels = choices.map(({ label }) => label);
  const answer = await vscode.window.showWarningMessage('Count runs?', options, ...labels);
  const choice = choices.find(({ label }) => label === answer);
  return choice && { ...recording, arguments: choice.arguments };
}

async function askForProbe(): Promise<Probe | undefined> {
  const here = requireCursor();
  return pick('Count runs', [
    { label: 'Each line of this function', icon: 'symbol-function', value: { ...here, wholeFunction: true } },
    { label: 'This line, with its values', icon: 'symbol-variable', value: { ...here, wholeFunction: false } },
  ]);
}

/** Two runs at once would slow each other, and only one would be kept. */
function mayRecord(): boolean {
  if (!vscode.workspace.isTrusted) throw new Error('Recording runs a program, so it needs a trusted workspace.');
  const isBusy = vscode.tasks.taskExecutions.some(({ task }) => task.definition.type === taskType);
  if (isBusy) inform('A recording is still running. Ctrl+C in its terminal ends it, and keeps what was recorded.');
  return !isBusy;
}

/**
 * Runs `heatline record` where the user can see and stop it. The server notices the new profile by itself. The command
 * comes only from the prompt: it is kept in VS Code's storage, which a workspace's files cannot write, and it is no
 * parameter, which a link could supply.
 */
export function activateRecord(context: Context): void {
  const memory = context.extension.workspaceState;
  const lastCommand = (): string | undefined => memory.get<string>(lastCommandKey);
  setCondition('recorded', lastCommand() !== undefined);

  const ask = async (waits?: boolean): Promise<string | undefined> => {
    const command = await vscode.window.showInputBox({
      prompt: `The command to ${waits === undefined ? 'run' : 'record'}, as you would type it in a shell`,
      placeHolder: './build/program arguments',
      value: lastCommand(),
      ignoreFocusOut: true,
    });
    if (!command?.trim()) return undefined;
    await memory.update(lastCommandKey, command);
    if (waits !== undefined) await memory.update(waitsKey, waits);
    setCondition('recorded', true);
    return command;
  };
  const record = async (command: string | undefined): Promise<void> => {
    if (command === undefined) return;
    const recording = await context.server.request('heatline/recordCommand', {
      command,
      waits: memory.get<boolean>(waitsKey),
    });
    if (recording.refusal === undefined || (await insists(recording)))
      await vscode.tasks.executeTask(taskOf(recording));
  };
  const countRuns = async (probe: Probe | undefined): Promise<void> => {
    const command = probe && (await ask());
    if (command === undefined) return;
    const recording = await chosenWay(await context.server.request('heatline/recordCommand', { command, probe }));
    if (recording) await vscode.tasks.executeTask(taskOf(recording));
  };
  // A menu passes the document's URI, and a code action passes a probe.
  context.command(
    'countRuns',
    async (given?: Probe | vscode.Uri) =>
      mayRecord() && countRuns(given && 'position' in given ? given : await askForProbe()),
  );
  context.command('record', async () => mayRecord() && record(await ask(false)));
  context.command('recordWaits', async () => mayRecord() && record(await ask(true)));
  context.command('recordAgain', async () => mayRecord() && record(lastCommand() ?? (await ask(false))));
}
