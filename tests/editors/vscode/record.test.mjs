// From no profile to a recording, with the real perf.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { Program } from './program.mjs';
import { eventually, repository } from './tools.mjs';

const nearlyAll = /\b(9\d|100)(\.\d)?%/;

export default function ({ test, workbench, codeServer }) {
  const program = new Program(codeServer.scratch, 'spin.c', 'build/spin', ['cc', '-O2', '-fno-omit-frame-pointer']);
  const file = (name) => path.join(program.folder, name);
  const mayRecord = spawnSync(path.join(repository, 'tests/support/with_perf.sh'), ['true']).status === 0;
  const testWithPerf = (name, body) =>
    test(name, (context) => (mayRecord ? body() : context.skip('the kernel forbids recording')));

  async function record(command) {
    await workbench.run('Heatline: Record…');
    await workbench.answer('The command to record', command);
  }

  const recordingEnded = () => workbench.page.locator('[id="status.runningTasks"]').waitFor({ state: 'hidden' });

  test('copies a probe command from the context menu, and goes to an address, with no profile', async () => {
    for (const name of ['perf.data', 'perf.data.old']) fs.rmSync(file(name));
    await workbench.run('Heatline: Restart Server');
    await workbench.expectTexts(workbench.statusItem, [/no profile/i]);
    await workbench.openFile(program.source);
    await workbench.chooseInContextMenu('callsSpin', 'Copy Probe Command');
    await workbench.choose('bpftrace');
    await eventually(async () => assert.match(await workbench.clipboard(), /bpftrace.*build\/spin/));
    await workbench.run('Notifications: Clear All Notifications');
    await workbench.moveTo('spin');
    await workbench.run('Heatline: Go to Address…');
    await workbench.answer('An address', `./build/spin(+${program.callOf('middle')})`);
    await workbench.expectCursor('callsMiddle');
  });

  testWithPerf('records a shell line from the empty side view, and types into no terminal', async () => {
    await workbench.run('Terminal: Create New Terminal');
    await workbench.expectTexts(workbench.terminal, [/[$#]$/]);
    await workbench.page.keyboard.type('cat >typed\n');
    await eventually(() => fs.accessSync(file('typed')));
    await workbench.page.locator('.sidebar .welcome-view:visible').getByRole('button', { name: 'Record…' }).click();
    // VS Code has variables of its own that look like the shell's.
    await workbench.answer(
      'The command to record',
      `cd build && echo 'it ran' \${cwd} >>runs; ROUNDS=200000000 ./spin`,
    );
    await workbench.expectLabels({ spin: nearlyAll, callsSpin: nearlyAll });
    await workbench.expectLiteral(workbench.terminal, `spin.c:${program.placeOf('spin').line}`);
    assert.equal(fs.readFileSync(file('build/runs'), 'utf8'), 'it ran\n');
    assert.equal(fs.readFileSync(file('typed'), 'utf8'), '');
    await recordingEnded();
  });

  testWithPerf('records again without asking', async () => {
    const first = fs.readFileSync(file('perf.data'));
    await workbench.run('Heatline: Record Again');
    await eventually(() => assert.ok(fs.readFileSync(file('perf.data.old')).equals(first)));
    assert.equal(fs.readFileSync(file('build/runs'), 'utf8'), 'it ran\nit ran\n');
    await recordingEnded();
  });

  test('counts runs beside the profile, and asks first where the code is hot', async (context) => {
    if (spawnSync(path.join(repository, 'tests/support/with_uprobes.sh'), ['true']).status !== 0)
      return context.skip('the kernel forbids probes');
    await workbench.openFile(program.source);
    await workbench.moveTo('spin');
    await workbench.run('Heatline: Count Runs…');
    await workbench.choose('Each line of this function');
    await workbench.answer('The command to run', 'ROUNDS=77 build/spin');
    await workbench.expectTexts(workbench.page.locator('.monaco-dialog-box'), [/about 5 µs/]);
    await workbench.page.getByRole('button', { name: 'Probe anyway' }).click();
    await workbench.expectLabels({ spin: /%.*runs unknown|%.*ran /, callsSpin: nearlyAll });
    await recordingEnded();
    fs.rmSync(file('perf.data.runs'));
    await workbench.expectLabels({ spin: /^(?!.*r[au]n)/ });
  });

  testWithPerf('keeps the profile and the baseline after a typo', async () => {
    const recordings = () => Buffer.concat(['perf.data', 'perf.data.old'].map((name) => fs.readFileSync(file(name))));
    const before = recordings();
    await record('cd build && ./spni');
    await workbench.expectTexts(workbench.terminal, [/spni.*not found/]);
    await recordingEnded();
    assert.ok(recordings().equals(before));
    await workbench.expectLabels({ spin: nearlyAll });
  });

  testWithPerf('runs one recording at a time, and keeps one that Ctrl+C ends', async () => {
    const before = fs.readFileSync(file('perf.data'));
    await record('ROUNDS=200000000 build/spin; echo sleeping; sleep 600');
    await workbench.expectTexts(workbench.terminal, [/sleeping$/]);
    await workbench.run('Heatline: Record Again');
    await workbench.expectLiteral(workbench.toasts, 'A recording is still running');
    await workbench.run('Notifications: Clear All Notifications');
    await workbench.page.locator('.terminal-wrapper.active').click();
    await workbench.press('Control+c');
    await eventually(() => assert.ok(fs.readFileSync(file('perf.data.old')).equals(before)));
    await recordingEnded();
    await workbench.expectLabels({ spin: nearlyAll });
    await workbench.run('Terminal: Kill All Terminals');
  });
}
