import * as vscode from 'vscode';
import { type AddressLink, linksIn } from './address_links';
import type { Context } from './context';
import { type Choices, pick } from './picks';
import type { AddressFrame, Candidate } from './protocol';
import type { Server } from './server';
import { showSource } from './source';
import { plain } from './text';

/** The selection, else the address of the cursor's line or, among several, the one around the cursor. */
function addressAtCursor(): string | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return undefined;
  const { document, selection } = editor;
  if (!selection.isEmpty && selection.isSingleLine) return document.getText(selection);
  const { line, character } = selection.active;
  const links = linksIn(document.lineAt(line).text);
  if (links.length === 1) return links[0]?.address;
  return links.find(({ startIndex, length }) => startIndex <= character && character <= startIndex + length)?.address;
}

export function askForAddress(): Thenable<string | undefined> {
  return vscode.window.showInputBox({
    prompt: 'An address, or a line of a backtrace',
    placeHolder: '0x55d0c0a01234, main+0x1c, libfoo.so+0x2f40',
    value: addressAtCursor(),
  });
}

function frameChoices(candidates: Candidate[]): Choices<AddressFrame> {
  return candidates.flatMap(({ label, frames }) => [
    label,
    ...frames.map((value) => ({ value, label: value.label, icon: value.uri ? 'go-to-file' : 'circle-slash' })),
  ]);
}

async function reportNoSource(address: string, candidates: Candidate[]): Promise<void> {
  const message = candidates[0]?.message ?? `The source of ${address} is not on this machine.`;
  if (await vscode.window.showWarningMessage(plain(message), 'Explain')) {
    await vscode.commands.executeCommand('heatline.explainAddress', address);
  }
}

async function goTo(server: Server, address: string | undefined): Promise<void> {
  if (!address) return;
  const { candidates } = await server.request('heatline/resolve', { address });
  const frames = candidates.flatMap((candidate) => candidate.frames);
  if (!frames.some((frame) => frame.uri !== undefined)) {
    void reportNoSource(address, candidates);
    return;
  }
  const frame =
    frames.length === 1
      ? frames[0]
      : await pick('The frames at this address, innermost first', frameChoices(candidates));
  if (frame) await showSource(frame);
}

export function activateAddress(context: Context): void {
  const { server } = context;
  context.command('goToAddress', async (address?: string) => goTo(server, address ?? (await askForAddress())));
  context.command('goToAddressAtCursor', async () => goTo(server, addressAtCursor() ?? (await askForAddress())));
  const links: vscode.TerminalLinkProvider<AddressLink> = {
    provideTerminalLinks: ({ line }) => (server.status ? linksIn(line) : []),
    handleTerminalLink: ({ address }) => vscode.commands.executeCommand('heatline.goToAddress', address),
  };
  context.own(vscode.window.registerTerminalLinkProvider(links));
}
