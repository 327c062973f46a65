// Another theme, which stays until the window closes.

import assert from 'node:assert/strict';
import { eventually } from './tools.mjs';

export default function ({ test, workbench, project }) {
  test('takes the colours of a high contrast theme', async () => {
    const before = await workbench.line('mix');
    project.setSettings({ 'workbench.colorTheme': 'Default High Contrast' });
    await eventually(async () => assert.notEqual((await workbench.line('mix')).tint, before.tint));
    const after = await workbench.line('mix');
    assert.equal(after.tint, await workbench.colour('heat5Background'));
    assert.notEqual(after.labelColour, before.labelColour);
  });
}
