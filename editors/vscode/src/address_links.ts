// Finds where a line of text names an address. The server parses it.

import * as vscode from 'vscode';

/** From the most telling form to the least. Only the first form that a line has is linked. */
const forms = [
  // name+0x12/0x80, ./prog(name+0x12) and (/bin/prog+0x12)
  /(?<!\S)\S{1,512}\+0x[\da-f]+\S*/gi,
  // A debugger's frame, whose arguments may be addresses too, and the kernel's report of a crash.
  /(?<=^\s*#\d+\s+)0x[\da-f]+|(?<=\b(?:ip|pc)[ :=])(?:0x)?[\da-f]{4,16}\b/gi,
  // 0x1234, and the long bare numbers of perf script and the kernel.
  /\b(?:0x[\da-f]{4,16}|(?=\d*[a-f])[\da-f]{12,16})\b/gi,
];

/** A sanitizer's frame that has its source already. VS Code links that, and the address is of a process long gone. */
const symbolizedFrame = /^\s*#\d+ 0x[\da-f]+ in (?!.* at ).*:\d+\s*$/i;

export class AddressLink extends vscode.TerminalLink {
  constructor(
    /** What the server is asked about. */
    readonly address: string,
    match: RegExpExecArray,
  ) {
    super(match.index, match[0].length, 'Go to the source of this address');
  }
}

/**
 * A line with one address is sent whole, since the rest may hold the start of the name, the binary or its build id,
 * and shows whether it is a return address.
 */
export function linksIn(line: string): AddressLink[] {
  if (symbolizedFrame.test(line)) return [];
  const matches = forms.map((form) => [...line.matchAll(form)]).find((found) => found.length > 0) ?? [];
  return matches.map((match) => new AddressLink(matches.length === 1 ? line.trim() : match[0], match));
}
