// The workspace that the editor opens: a small program, and recordings of it with known counts.

import * as fs from 'node:fs';
import * as path from 'node:path';
import { Program } from './program.mjs';
import { writeJson } from './tools.mjs';

const placeholder = 'aNameLongEnoughToBeOverwrittenByMarkupIconsLinksAndEscapeCodes';

/** What a reader must see of the hostile name. In the binary, an escape code and invalid UTF-8 come first. */
export const hostileName = '<img src=x onerror=alert(1)>[a](command:x)$(rm x)$(zap)';

/** 1,000 samples, a millisecond apart and in this order. A stack is named by the marker of its innermost line. */
export const firstRun = { mix: 500, square: 250, library: 150, hostile: 100 };

const stacks = {
  mix: { thread: 101, frames: ['mix', 'callSum', 'callWork'] },
  square: { thread: 101, frames: ['square', 'callSum', 'callWork'] },
  library: { thread: 102, frames: ['library', 'hash', 'callChecksum', 'callWork'] },
  hostile: { thread: 102, frames: ['hostile', 'callHostile'] },
};

export class Project extends Program {
  constructor(scratch) {
    super(scratch, 'program.cpp', 'program');
    const entry = { directory: this.folder, file: this.source, arguments: this.command };
    writeJson(path.join(this.folder, 'compile_commands.json'), [entry]);

    // No compiler accepts such a name, but a binary can hold it.
    const name = `\x1b[31m\xff${hostileName}`.padStart(placeholder.length, '_');
    fs.writeFileSync(
      this.binary,
      fs.readFileSync(this.binary, 'latin1').replaceAll(placeholder, () => name),
      'latin1',
    );
  }

  setSettings(settings) {
    writeJson(path.join(this.folder, '.vscode/settings.json'), settings);
  }

  record(samples, name) {
    const counted = Object.entries(samples).map(([stack, samples]) => ({ ...stacks[stack], samples }));
    this.recordStacks(counted, name);
  }

  /** Writes what `perf script` prints of one sample for each event, on a marker's line. */
  recordEvents(markers, name) {
    const samples = Object.entries(markers).map(
      ([event, marker]) =>
        `program 101 1.000000: 1 ${event}:\n\t${this.addressOf(marker).slice(2)} sumSquares (${this.binary})\n` +
        `  ${this.source}:${this.placeOf(marker).line}\n`,
    );
    fs.writeFileSync(path.join(this.folder, name), samples.join('\n'));
  }
}

/** Matches the absence of a label. */
export const none = /^$/;

/** Matches a label with this share, in percent. */
export const share = (percent) => new RegExp(`(?<![\\d.])${percent}(\\.0+)?%`);
