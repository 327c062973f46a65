// Show Assembly.

import assert from 'node:assert/strict';
import { eventually } from './tools.mjs';

export default function ({ test, workbench, project }) {
  const assembly = () => workbench.page.locator('.editor-instance .monaco-editor').nth(1);
  const rows = (text) => assembly().locator('.view-line', { hasText: text });

  test('shows the assembly beside the source, and goes from an instruction to its line', async () => {
    await workbench.moveTo('mix');
    await workbench.run('Heatline: Show Assembly');
    await eventually(async () => assert.equal(await rows(/#\sloop\sat\sprogram\.cpp/).count(), 1));
    await rows(RegExp(`%.*\\s${project.addressOf('square').slice(2)}\\s`)).click({ position: { x: 20, y: 8 } });
    await workbench.press('F12');
    await eventually(async () => assert.equal(await rows(/@square/).count(), 1));
    await workbench.run('View: Close All Editors in Group');
    await workbench.expectLabels({ mix: /total/ });
  });
}
