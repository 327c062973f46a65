// Which server runs, and what the user is told when none can.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { firstRun, none, share } from './project.mjs';
import { eventually, writeProgram } from './tools.mjs';

export default function ({ test, workbench, project, codeServer }) {
  test('takes settings from the workspace, but not the program to run', async () => {
    await workbench.openFile(project.source);
    project.record(firstRun);
    const intruder = writeProgram(path.join(project.folder, 'intruder'), '#!/bin/sh\ntouch "$0.ran"\n');
    project.setSettings({
      'heatline.serverPath': intruder,
      heatline: { serverPath: intruder, minPercent: 20 },
    });
    await workbench.expectLabels({ mix: share(50), hash: none });
    await workbench.run('Heatline: Clear Profile');
    await workbench.expectLabels({ mix: none });
    await workbench.run('Heatline: Restart Server');
    await workbench.expectLabels({ mix: share(50), hash: none });
    assert.equal(fs.existsSync(`${intruder}.ran`), false);
  });

  test('finds the server on PATH, and says why perf cannot record', async () => {
    const withoutPerf = `#!/bin/sh\nPATH=/nonexistent exec '${process.env.HEATLINE}' "$@"\n`;
    writeProgram(path.join(codeServer.folderOnPath, 'heatline'), withoutPerf);
    codeServer.removeBundledServer();
    await workbench.run('Heatline: Restart Server');
    await workbench.run('Heatline: Record…');
    await workbench.answer('The command to record', './program');
    await workbench.expectTexts(workbench.dialog, [/Run Anyway.*perf cannot record here.*perf is not installed/]);
    await workbench.dialog.getByRole('button', { name: 'Cancel' }).click();
    await workbench.expectLabels({ mix: share(50) });
    assert.equal(await workbench.terminal.count(), 0);
  });

  test('gives an ordinary user whom the kernel refuses the command that mends it', async (context) => {
    const asUser = path.join(path.dirname(process.env.HEATLINE), 'tests/as_refused_user');
    if (spawnSync(asUser, ['true']).status === 77) return context.skip('the kernel forbids user namespaces');
    writeProgram(
      path.join(codeServer.folderOnPath, 'heatline'),
      `#!/bin/sh\nexec '${asUser}' '${process.env.HEATLINE}' "$@"\n`,
    );
    await workbench.run('Heatline: Restart Server');
    await workbench.run('Heatline: Record Again');
    await workbench.expectTexts(workbench.dialog, [/perf_event_paranoid is 3, which lets only root record/]);
    await workbench.dialog.getByRole('button', { name: 'Copy Command' }).click();
    await eventually(async () => assert.equal(await workbench.clipboard(), 'sudo sysctl kernel.perf_event_paranoid=2'));
    await workbench.run('Notifications: Clear All Notifications');
  });

  test('says that the server is missing, and takes its counts away', async () => {
    codeServer.setMachineSettings({ 'heatline.serverPath': '/no/such/heatline' });
    await workbench.expectLiteral(workbench.toasts, 'The heatline server was not found at /no/such/heatline.');
    await workbench.expectTexts(workbench.statusItem, [/not running/]);
    await workbench.expectLabels({ mix: none });
  });

  test('refuses a server of another protocol', async () => {
    const renumbered = `#!${process.execPath}
      const stdio = ['inherit', 'pipe', 'inherit'];
      const server = require('child_process').spawn(${JSON.stringify(process.env.HEATLINE)}, ['serve'], { stdio });
      server.stdout.on('data', (text) => process.stdout.write(String(text).replace('"protocol":1', '"protocol":9')));`;
    const program = writeProgram(path.join(codeServer.scratch, 'renumbered'), renumbered);
    codeServer.setMachineSettings({ 'heatline.serverPath': program });
    await workbench.expectLiteral(workbench.toasts, 'speaks protocol 9, and this extension speaks 1');
    await workbench.expectLabels({ mix: none });
  });

  test('keeps the counts of a function that was edited while no server was running', async () => {
    const text = fs.readFileSync(project.source, 'utf8');
    fs.writeFileSync(project.source, text.replace(/^.*@mix/m, '  (void)0; // @added\n$&'));
    await workbench.expectLabels({ added: none });
    codeServer.setMachineSettings({ 'heatline.serverPath': process.env.HEATLINE });
    await workbench.expectLabels({ added: none, mix: share(50) });
  });

  test('says that a function has changed where its old text is not known', async () => {
    codeServer.setMachineSettings({ 'heatline.serverPath': process.env.HEATLINE, 'heatline.cache': false });
    await workbench.run('Heatline: Restart Server');
    await workbench.expectTexts(workbench.staleItem, [/Stale counts hidden/]);
    await workbench.expectLabels({ mix: none });
    assert.ok((await workbench.lines()).some(({ label }) => /^function: .* changed since the build$/.test(label)));

    await workbench.staleItem.click();
    await workbench.expectLabels({ added: share(50) });
    assert.equal((await workbench.line('added')).labelColour, await workbench.colour('staleForeground'));

    fs.writeFileSync(project.source, fs.readFileSync(project.source, 'utf8').replace(/^.*@added\n/m, ''));
    await workbench.expectLabels({ mix: share(50) });
  });
}
