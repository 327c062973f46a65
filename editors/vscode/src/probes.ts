import * as vscode from 'vscode';
import type { Context } from './context';
import { createMark, keepPainted, textOf } from './marks';
import { type Choice, pick } from './picks';
import type { ProbeLine, Probes, Subject } from './protocol';
import type { Server } from './server';
import { requireCursor, showSource } from './source';
import { inform } from './text';

async function copy(text: string): Promise<void> {
  await vscode.env.clipboard.writeText(text);
  inform(`Copied: ${text}`);
}

async function copyCommandOf({ commands = [] }: ProbeLine): Promise<void> {
  const choices = commands.map(({ label, text }) => ({ value: text, label, detail: text, icon: 'copy' }));
  const text = await pick('Copy a probe command', choices);
  if (text !== undefined) await copy(text);
}

async function askForFunction(): Promise<Subject | undefined> {
  const name = await vscode.window.showInputBox({ prompt: 'The function whose probe-able lines to list' });
  return name ? { function: name } : undefined;
}

async function choiceOf(value: ProbeLine): Promise<Choice<ProbeLine>> {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(value.uri));
  const code = document.getText(textOf(document, value.line));
  return { value, label: `${value.line + 1}: ${code}`, description: value.label };
}

async function listProbes(server: Server, subject: Subject | undefined): Promise<void> {
  if (!subject) return;
  const { lines } = await server.request('heatline/probes', subject);
  if (lines.length === 0) {
    inform('There are no probe-able lines here.');
    return;
  }
  const line = await pick('Go to a probe-able line and copy its command', await Promise.all(lines.map(choiceOf)));
  if (!line) return;
  await showSource(line);
  await copyCommandOf(line);
}

async function copyProbeAtCursor(server: Server): Promise<void> {
  const here = requireCursor();
  const { lines } = await server.request('heatline/probes', here);
  const line = lines.find(
    ({ uri, line }) => line === here.position.line && vscode.Uri.parse(uri).toString() === here.textDocument.uri,
  );
  if (line) await copyCommandOf(line);
  else inform('No probe can be put on this line. "Heatline: Toggle Probe Marks" shows the lines that take one.');
}

export function activateProbes(context: Context): void {
  const { server, extension } = context;
  const icon = (theme: string): vscode.Uri => vscode.Uri.joinPath(extension.extensionUri, `media/probe-${theme}.svg`);
  const mark = createMark(context, {
    light: { gutterIconPath: icon('light') },
    dark: { gutterIconPath: icon('dark') },
  });
  keepPainted(context, server.onProbes, (editor, probes?: Probes) => {
    editor.setDecorations(mark, probes?.lines.map(({ line }) => textOf(editor.document, line)) ?? []);
  });

  context.command('listProbes', () => listProbes(server, requireCursor()));
  context.command('listProbesByName', async () => listProbes(server, await askForFunction()));
  context.command('copyProbe', () => copyProbeAtCursor(server));
  context.command('copy', copy);
}
