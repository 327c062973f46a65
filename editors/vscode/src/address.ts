import * as vscode from 'vscode';
import type { Context } from './context';
import { type Choices, pick } from './picks';
import type { AddressFrame, Candidate } from './protocol';
import type { Server } from './server';
import { showSource } from './source';
import { plain } from './text';

// This pattern only finds an address in text; the server parses it. The forms are 0x1234, name+0x12/0x80,
// ./prog(name+0x12), and the long bare numbers of perf script and the kernel.
const addressPattern =
  /[\w./-]{1,256}\([\w.]{0,256}\+0x[\da-f]+\)|(?:[\w./:-]{1,256}\+0x[\da-f]+(?:\/0x[\da-f]+)?|\b0x[\da-f]{4,16}|\b(?=\d*[a-f])[\da-f]{12,16})\b/gi;

class AddressLink extends vscode.TerminalLink {
  constructor(
    readonly address: string,
    startIndex: number,
  ) {
    super(startIndex, address.length, 'Go to the source of this address');
  }
}

function linksIn(line: string): AddressLink[] {
  return Array.from(line.matchAll(addressPattern), (match) => new AddressLink(match[0], match.index));
}

/** The selection, else the address around the cursor. */
function addressAtCursor(): string | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return undefined;
  const { document, selection } = editor;
  if (!selection.isEmpty && selection.isSingleLine) return document.getText(selection);
  const { line, character } = selection.active;
  const links = linksIn(document.lineAt(line).text);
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
    frames.length === 1 ? frames[0] : await pick(`The frames at ${address}, innermost first`, frameChoices(candidates));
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
