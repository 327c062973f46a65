// The workspace that the editor opens: a small program, and recordings of it with known counts.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { writeJson } from './tools.mjs';

const fixture = path.join(import.meta.dirname, 'fixture');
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

export class Project {
  constructor(scratch) {
    this.folder = path.join(scratch, 'workspace');
    this.source = path.join(this.folder, 'program.cpp');
    this.binary = path.join(this.folder, 'program');
    const library = path.join(scratch, 'library');
    fs.cpSync(path.join(fixture, 'program.cpp'), this.source);
    fs.cpSync(path.join(fixture, 'library.h'), path.join(library, 'library.h'));

    // With DWARF 5, binutils 2.40 gives the header's lines to the main file, and make_recording relies on binutils.
    const command = ['c++', '-gdwarf-4', '-gz=none', `-I${library}`, this.source, '-o', this.binary];
    execFileSync(command[0], command.slice(1));
    const entry = { directory: this.folder, file: this.source, arguments: command };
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

  /** Where a marker was when the program was compiled. Lines count from 1. */
  placeOf(marker) {
    const places = fs.readdirSync(fixture).flatMap((file) => {
      const lines = fs.readFileSync(path.join(fixture, file), 'utf8').split('\n');
      return lines.flatMap((text, index) => (text.endsWith(`@${marker}`) ? [{ file, line: index + 1 }] : []));
    });
    assert.equal(places.length, 1, `@${marker} must mark one line`);
    return places[0];
  }

  /** The ELF address of an instruction of a line, according to binutils. */
  addressOf(marker) {
    const { file, line } = this.placeOf(marker);
    const table = execFileSync('readelf', ['--debug-dump=decodedline', '--wide', this.binary], { encoding: 'utf8' });
    const rows = table.split('\n').map((row) => row.split(/\s+/));
    return rows.find((row) => row[0] === file && row[1] === String(line))[2];
  }

  /** Like perf, keeps the last recording as NAME.old. */
  record(samples, name = 'perf.data') {
    const output = path.join(this.folder, name);
    if (fs.existsSync(output)) fs.renameSync(output, `${output}.old`);
    const operands = Object.entries(samples).map(([stack, count]) => {
      const { thread, frames } = stacks[stack];
      const places = frames.map((marker) => this.placeOf(marker)).map(({ file, line }) => `${file}:${line}`);
      return `${thread}@${places.join()}=${count}`;
    });
    const recorder = path.join(path.dirname(process.env.HEATLINE), 'tests/make_recording');
    execFileSync(recorder, [output, this.binary, ...operands]);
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
