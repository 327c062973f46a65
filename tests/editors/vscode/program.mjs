// A fixture program that is built in the workspace, and what binutils say of it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';

const fixtures = ['fixture', '../fixture'].flatMap((name) => {
  const folder = path.join(import.meta.dirname, name);
  return fs.readdirSync(folder).map((file) => path.join(folder, file));
});

const outputOf = (program, ...words) => execFileSync(program, words, { encoding: 'utf8' });

export class Program {
  /** `name` is the binary's path in the workspace. The headers lie outside it, as a library's do. */
  constructor(scratch, sourceName, name, compiler = ['c++']) {
    this.folder = path.join(scratch, 'workspace');
    this.source = path.join(this.folder, sourceName);
    this.binary = path.join(this.folder, name);
    const library = path.join(scratch, 'library');
    for (const file of fixtures) {
      if (path.basename(file) === sourceName) fs.cpSync(file, this.source);
      if (file.endsWith('.h')) fs.cpSync(file, path.join(library, path.basename(file)));
    }
    fs.mkdirSync(path.dirname(this.binary), { recursive: true });
    // With DWARF 5, binutils 2.40 gives the header's lines to the main file, and make_recording relies on binutils.
    this.command = [...compiler, '-gdwarf-4', '-gz=none', `-I${library}`, this.source, '-o', this.binary];
    outputOf(...this.command);
  }

  /** Where a marker was when the program was compiled. Lines count from 1. */
  placeOf(marker) {
    const places = fixtures.flatMap((fixture) => {
      const [file, lines] = [path.basename(fixture), fs.readFileSync(fixture, 'utf8').split('\n')];
      return lines.flatMap((text, index) => (text.endsWith(`@${marker}`) ? [{ file, line: index + 1 }] : []));
    });
    assert.equal(places.length, 1, `@${marker} must mark one line`);
    return places[0];
  }

  /** The ELF addresses of instructions of a line. */
  addressesOf(marker) {
    const { file, line } = this.placeOf(marker);
    const table = outputOf('readelf', '--debug-dump=decodedline', '--wide', this.binary);
    const rows = table.split('\n').map((row) => row.split(/\s+/));
    return rows.filter((row) => row[0] === file && row[1] === String(line)).map((row) => row[2]);
  }

  addressOf(marker) {
    return this.addressesOf(marker)[0];
  }

  /** The address of the last byte of the first call to a function. */
  callOf(name) {
    const [, next] = RegExp(`<${name}>\\n\\s*([\\da-f]+):`).exec(outputOf('objdump', '-dw', this.binary));
    return `0x${(parseInt(next, 16) - 1).toString(16)}`;
  }

  get buildId() {
    return /Build ID: (\w+)/.exec(outputOf('readelf', '-n', this.binary))[1];
  }

  /**
   * A stack is {frames, samples, thread?}, and its frames are markers or addresses, innermost first.
   * Like perf, keeps the last recording as NAME.old.
   */
  recordStacks(stacks, name = 'perf.data') {
    const output = path.join(this.folder, name);
    if (fs.existsSync(output)) fs.renameSync(output, `${output}.old`);
    const place = (frame) => (frame.startsWith('0x') ? frame : Object.values(this.placeOf(frame)).join(':'));
    const operands = stacks.map(({ frames, samples, thread = 101 }) => `${thread}@${frames.map(place)}=${samples}`);
    outputOf(path.join(path.dirname(process.env.HEATLINE), 'tests/make_recording'), output, this.binary, ...operands);
  }
}
