// What the user is told of gaps and failures, and when that ends.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { firstRun, share } from './project.mjs';
import { eventually } from './tools.mjs';

export default function ({ test, workbench, project }) {
  const file = (name) => path.join(project.folder, name);
  const expectWarnings = (count) =>
    eventually(async () => assert.equal(await workbench.statusItem.locator('.codicon-warning').count(), count));
  const hotLines = (part) => workbench.pane('Hot Lines').locator(part);
  async function choose(name) {
    await workbench.run('Heatline: Choose Profile…');
    await workbench.choose(name);
  }

  test('forgets the event of another profile', async () => {
    project.recordEvents({ 'cache-misses': 'mix', 'page-faults': 'cold' }, 'perf.script');
    await choose('perf.script');
    await workbench.expectTexts(workbench.statusItem, [/cache-misses/]);
    await workbench.run('Heatline: Choose Event…');
    await workbench.choose('page-faults');
    await workbench.expectLabels({ cold: share(100) });
    await choose('faster.data');
    await workbench.expectLabels({ mix: share(50) });
    await expectWarnings(0);
  });

  test('names the metric in a label, a list and a hover, where a tiny share is plain', async () => {
    project.record({ mix: 5000, library: 5000, hostile: 1 }, 'faster.data');
    await workbench.run('Heatline: List Your Code Only');
    await workbench.expectLabels({ hash: /^50\.0% total/ });
    await workbench.expectTexts(hotLines('.pane-header .description'), [/your code, spent/]);
    await workbench.moveTo('hash');
    await workbench.run('Show or Focus Hover');
    await workbench.expectTexts(workbench.hover, [/50\.0% total.*50\.0% spent.*0\.0% self/]);
    await workbench.press('Escape');
    await workbench.moveTo('callHostile');
    await workbench.run('Show or Focus Hover');
    await workbench.expectTexts(workbench.hover, [/[^\\]<0\.1% total/]);
    await workbench.press('Escape');
  });

  test('says that a filter passes nothing, and what there is', async () => {
    await workbench.run('Heatline: Filter…');
    await workbench.choose('Time range');
    await workbench.answer('Seconds since the first sample', '60-');
    await workbench.expectTexts(workbench.statusItem, [/no sample passes the filter/]);
    await workbench.expectTexts(hotLines('.message'), [/Its last sample is at 10\.000 s/]);
    await workbench.run('Heatline: Clear Filter');
    await expectWarnings(0);
  });

  test('stops saying that loading failed when the damaged file is gone', async () => {
    fs.writeFileSync(file('faster.data'), 'PERFILE2');
    await workbench.expectTexts(workbench.statusItem, [/loading failed/]);
    fs.rmSync(file('faster.data'));
    await workbench.expectTexts(workbench.statusItem, [/on lines$/]);
    await expectWarnings(0);
  });

  test('has no warning for a gap in system code, or for lines without local sources', async () => {
    const stacks = [
      `main;work ${project.source}:12 500`,
      'main;memset /nowhere/memset.S:9 500',
      'main;[libc.so.6] 250',
    ];
    fs.writeFileSync(file('gaps.folded'), stacks.join('\n'));
    await choose('gaps.folded');
    await workbench.expectTexts(workbench.statusItem, [/80\.0% on lines/]);
    await expectWarnings(0);
    await workbench.statusItem.click();
    await workbench.choose('Notes on code');
    await workbench.expectTexts(workbench.picks, [/memset\.S is not on this machine/, /only a name/]);
    await workbench.press('Escape');
  });

  test('puts a missing -g or a rebuild first and in view', async () => {
    project.record(firstRun);
    const built = fs.readFileSync(project.binary);
    execFileSync('strip', ['--strip-debug', project.binary]);
    // A server that has seen the whole binary would go on using it.
    await workbench.run('Heatline: Restart Server');
    await workbench.expectTexts(workbench.statusItem, [/^\s*1 · no debug information/]);
    await workbench.expectTexts(hotLines('.message'), [/program has no debug information\. Build with -g/]);
    await workbench.expectTexts(hotLines('.pane-header .description'), [/all code, self/]);

    execFileSync(project.command[0], [...project.command.slice(1), '-O1']);
    await workbench.run('Heatline: Restart Server');
    await workbench.expectTexts(workbench.statusItem, [/^\s*1 · rebuilt since the recording/]);
    await workbench.expectTexts(hotLines('.message'), [/is not the build that was recorded.* Record again/]);
    fs.writeFileSync(project.binary, built);
    await workbench.run('Heatline: Restart Server');
    await workbench.expectTexts(workbench.statusItem, [/100% on lines/]);
  });
}
