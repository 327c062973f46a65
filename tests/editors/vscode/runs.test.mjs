// From one run to the next. The flame graph is still open.

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { share } from './project.mjs';
import { eventually } from './tools.mjs';

const secondRun = { mix: 100, square: 250, library: 550, hostile: 100 };

export default function ({ test, workbench, project }) {
  test('shows a new recording by itself', async () => {
    project.record(secondRun);
    await workbench.expectLabels({ mix: share(10), hash: share(55) });
    await workbench.expectTexts(workbench.rows('Hot Lines'), [/^55/, /^25/, /^10/, /^10/]);
  });

  test('compares with the previous run, in the text, the list and the flame graph', async () => {
    await workbench.run('Heatline: Compare with the Previous Run');
    await workbench.expectLabels({ mix: /[-−]400 ms/, hash: /\+400 ms/ });
    assert.equal((await workbench.line('mix')).labelColour, await workbench.colour('betterForeground'));
    assert.equal((await workbench.line('mix')).tint, await workbench.colour('betterBackground'));
    assert.equal((await workbench.line('hash')).labelColour, await workbench.colour('worseForeground'));
    assert.equal((await workbench.line('square')).labelColour, await workbench.colour('labelForeground'));
    await workbench.expectTexts(workbench.rows('Changes'), [
      /^Gains$/,
      /400 ms.*sum \^=/,
      /^Losses$/,
      /400 ms/,
      /Gains by function/,
      /400 ms.*sumSquares/,
      /Losses by function/,
      /400 ms.*checksum/,
    ]);

    const redOverGreen = async (name) => {
      const fill = await workbench.flameFrame(name).evaluate((frame) => getComputedStyle(frame).backgroundColor);
      const [red, green] = fill.match(/[\d.]+/g).map(Number);
      return red / green;
    };
    await eventually(async () => assert.ok((await redOverGreen('sumSquares')) < 0.9));
    assert.ok((await redOverGreen('checksum')) > 1.1);

    await workbench.run('Heatline: Stop Comparing');
    await workbench.expectLabels({ mix: share(10) });
    await workbench.pane('Changes').waitFor({ state: 'hidden' });
    await workbench.closeTab('Flame Graph');
  });

  test('keeps the counts when a recording is damaged, and opens the problem from the status item', async () => {
    fs.writeFileSync(path.join(project.folder, 'perf.data'), 'PERFILE2 and nothing of use');
    await workbench.statusItem.locator('.codicon-error').waitFor();
    await workbench.expectLabels({ mix: share(10) });
    await workbench.statusItem.click();
    await workbench.expectTexts(workbench.picks.first(), [/perf\.data.*Problems/]);
    await workbench.press('Escape');
  });
}
