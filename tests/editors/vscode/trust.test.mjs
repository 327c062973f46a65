// The window starts in restricted mode, and is trusted from here on.

import assert from 'node:assert/strict';
import { none, share } from './project.mjs';

export default function ({ test, workbench, project }) {
  test("neither records nor follows the workspace's paths until it is trusted", async () => {
    project.record({ mix: 100 }, 'named.data');
    // VS Code itself holds back only the keys that are written with a dot.
    project.setSettings({ heatline: { profile: 'named.data', baseline: 'named.data', minPercent: 20 } });
    await workbench.expectLabels({ mix: share(50), hash: none });
    await workbench.searchCommands('Heatline: Re');
    await workbench.expectLiteral(workbench.picks, 'Heatline: Restart Server');
    assert.equal(await workbench.picks.filter({ hasText: 'Heatline: Record' }).count(), 0);
    assert.equal(await workbench.changeItem.count(), 0);
    await workbench.press('Escape');

    await workbench.trustWorkspace();
    await workbench.expectTexts(workbench.statusItem, [/\b100 samples/]);
    await workbench.expectTexts(workbench.changeItem, [/no change against named\.data/]);
    project.setSettings({});
    await workbench.expectLabels({ mix: share(50), hash: share(15) });
  });
}
