// The flame graph's panel.

import assert from 'node:assert/strict';
import { hostileName } from './project.mjs';
import { eventually } from './tools.mjs';

export default function ({ test, workbench }) {
  const frame = (name) => workbench.flameFrame(name);

  async function expectWidth(name, share) {
    await eventually(async () => {
      const whole = (await workbench.webview.locator('#graph').boundingBox()).width;
      const { width } = await frame(name).boundingBox();
      assert.ok(Math.abs(width / whole - share) < 0.02, `${name} takes ${width} of ${whole} pixels`);
    });
  }

  test('draws a flame graph, in which a hostile name is text', async () => {
    await workbench.run('Heatline: Show Flame Graph');
    await expectWidth('sumSquares', 0.75);
    await expectWidth('checksum', 0.15);
    await workbench.expectLiteral(workbench.webview.locator('.frame'), hostileName);
    await frame('<img').hover();
    await workbench.expectLiteral(workbench.webview.locator('footer'), hostileName);
    assert.equal(await workbench.webview.locator('img, a').count(), 0);
  });

  test('searches the flame graph', async () => {
    // square lies within sumSquares, so its samples count once.
    await workbench.webview.getByRole('searchbox').fill('SQUARE');
    await workbench.expectTexts(workbench.webview.locator('output'), [/^75\.0% matched$/]);
    await workbench.webview.getByRole('searchbox').fill('');
  });

  test('zooms into a frame, and shows its source', async () => {
    await frame('sumSquares').click();
    await expectWidth('sumSquares', 1);
    await workbench.expectCursor('mix');
    await workbench.webview.getByRole('button', { name: 'Reset Zoom' }).click();
    await expectWidth('sumSquares', 0.75);
  });

  test('filters by the time range that is dragged on the timeline', async () => {
    const { x, y, width } = await workbench.webview.locator('.lanes').boundingBox();
    const { mouse } = workbench.page;
    await mouse.move(x + 1, y + 5);
    await mouse.down();
    await mouse.move(x + width / 2, y + 5, { steps: 3 });
    await mouse.up();
    await workbench.expectTexts(workbench.webview.locator('#title'), [/ [45]\d\d of 1,000 samples \(from /]);
    await mouse.click(x + 20, y + 5);
    await workbench.expectTexts(workbench.webview.locator('#title'), [/· 1,000 samples ·/]);
  });

  test('inverts the flame graph', async () => {
    const invert = workbench.webview.getByRole('button', { name: 'Inverted' });
    await invert.click();
    await expectWidth('sumSquares', 0.5);
    await invert.click();
    await expectWidth('sumSquares', 0.75);
  });
}
