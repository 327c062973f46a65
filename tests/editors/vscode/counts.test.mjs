// The counts in the text.

import assert from 'node:assert/strict';
import { firstRun, hostileName, none, share } from './project.mjs';
import { eventually } from './tools.mjs';

export default function ({ test, workbench, project }) {
  test('shows a profile that appears later, without moving any text', async () => {
    await workbench.expectTexts(workbench.statusItem, [/no profile/i]);
    const places = async () => (await workbench.lines()).map(({ number, left, top }) => ({ number, left, top }));
    await workbench.moveTo('mix');
    const before = await places();

    project.record(firstRun);
    await workbench.expectLabels({
      mix: share(50),
      square: share(25),
      add: share(25),
      hash: share(15),
      callSum: share(75),
      callWork: share(90),
      sumSquares: share(75),
      cold: none,
    });
    assert.match((await workbench.line('mix')).label, /\b500\b/);
    await workbench.expectTexts(workbench.statusItem, [/cpu-clock/]);
    assert.deepEqual(await places(), before);
  });

  test('tints the lines where time is spent, in the colours of the theme', async () => {
    assert.equal((await workbench.line('mix')).tint, await workbench.colour('heat5Background'));
    assert.equal((await workbench.line('cold')).tint, undefined);
  });

  test("lives beside clangd's hints and hover", async () => {
    await eventually(async () => assert.match((await workbench.line('add')).text, /value:/));
    await workbench.moveTo('mix');
    await workbench.press('Home');
    await workbench.run('Show or Focus Hover');
    await workbench.expectTexts(workbench.hover, [/variable sum/]);
    await workbench.expectTexts(workbench.hover, [/500 ms/]);
    await workbench.press('Escape');
  });

  test('keeps a hostile name as text in the hover', async () => {
    await workbench.moveTo('callHostile');
    await workbench.run('Show or Focus Hover');
    await workbench.expectLiteral(workbench.hover, hostileName);
    assert.equal(await workbench.hover.locator('img, .codicon-zap, a[data-href="command:x"]').count(), 0);
    await workbench.press('Escape');
  });

  test('follows an edit, and its undoing', async () => {
    await workbench.moveTo('cold');
    await workbench.press('Control+Shift+Enter');
    await workbench.moveTo('mix');
    await workbench.page.keyboard.type('++');
    await workbench.expectLabels({ mix: none, add: share(25), cold: none, callSum: share(75) });
    assert.equal((await workbench.line('add')).number, project.placeOf('add').line + 1);
    assert.equal((await workbench.line('mix')).tint, undefined);

    await workbench.press('Control+z');
    await workbench.expectLabels({ mix: share(50) });
    await workbench.run('File: Revert File');
    await eventually(async () => assert.equal((await workbench.line('mix')).number, project.placeOf('mix').line));
    await workbench.expectLabels({ mix: share(50), add: share(25) });
  });

  test('switches the metric, and the counts off and on', async () => {
    await workbench.run('Heatline: Choose Metric');
    await workbench.choose('the line alone');
    await workbench.expectLabels({ mix: share(50), callSum: none });
    await workbench.run('Heatline: Toggle Counts');
    await workbench.expectLabels({ mix: none, sumSquares: none });
    await workbench.run('Heatline: Toggle Counts');
    await workbench.run('Heatline: Choose Metric');
    await workbench.choose('all that it calls');
    await workbench.expectLabels({ mix: share(50), callSum: share(75) });
  });

  test('gives shares of the function', async () => {
    await workbench.run('Heatline: Choose Share of Profile or Function');
    await workbench.choose('Share of the function');
    await workbench.expectLabels({ mix: /\b(66\.7|67)%/, hash: share(100) });
    await workbench.run('Heatline: Choose Share of Profile or Function');
    await workbench.choose('Share of the profile');
    await workbench.expectLabels({ mix: share(50) });
  });

  test('filters by thread, and through a function', async () => {
    await workbench.run('Heatline: Filter…');
    await workbench.choose(/thread.*102/i);
    await workbench.expectLabels({ hash: share(60), hostile: share(40), mix: none });
    await workbench.expectTexts(workbench.statusItem, [/102/]);

    await workbench.moveTo('hostile');
    await workbench.run('Heatline: Only Stacks Through This Function');
    await workbench.expectLabels({ hash: none, hostile: share(100) });
    await workbench.expectLiteral(workbench.statusItem, '$(rm x)$(zap)');
    assert.equal(await workbench.statusItem.locator('.codicon-zap').count(), 0);

    await workbench.run('Heatline: Clear Filter');
    await workbench.expectLabels({ hash: share(15), mix: share(50) });
  });
}
