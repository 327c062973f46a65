// The exported page, in the browser.

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { hostileName } from './project.mjs';
import { eventually } from './tools.mjs';

export default function ({ test, workbench, project }) {
  test('exports a page that stands alone, in which a hostile name is text', async () => {
    const path = `${project.folder}/profile.html`;
    await workbench.run('Heatline: Export as a Page');
    await workbench.choose('With the text');
    await workbench.answer('OK', path);
    await eventually(() => assert.ok(fs.existsSync(path)));

    const page = await workbench.browser.newPage();
    const faults = [];
    page.on('pageerror', (error) => faults.push(error));
    page.on('request', (request) => request.isNavigationRequest() || faults.push(request.url()));
    await page.goto(pathToFileURL(path).href);
    const hottest = await page.locator('#list .row code').first().textContent();
    assert.equal((await page.locator('[aria-current] code').textContent()).trim(), hottest);
    assert.equal(await page.locator('#source h2').last().textContent(), 'Called from');
    const background = async (colorScheme) => {
      await page.emulateMedia({ colorScheme });
      return page.evaluate('getComputedStyle(document.body).backgroundColor');
    };
    assert.notEqual(await background('dark'), await background('light'));
    await page.getByRole('button', { name: 'Flame graph' }).click();
    await workbench.expectLiteral(page.locator('.frame'), hostileName);
    await page.getByRole('searchbox').fill('square');
    assert.equal(await page.locator('output').textContent(), '75.0% matched');
    assert.equal(await page.locator('img').count(), 0);
    assert.deepEqual(faults, []);
    await page.close();
    fs.rmSync(path);
  });
}
