// Choosing what is shown: the profiles, their event, a baseline and a time range.

import assert from 'node:assert/strict';
import { firstRun, none, share } from './project.mjs';

export default function ({ test, workbench, project }) {
  test('switches between the events of a profile', async () => {
    project.recordEvents({ 'cpu-clock': 'mix', 'page-faults': 'cold' }, 'perf.script');
    await workbench.run('Heatline: Choose Profile…');
    await workbench.choose('perf.script');
    await workbench.expectLabels({ mix: share(100), cold: none });
    await workbench.run('Heatline: Choose Event…');
    await workbench.choose('page-faults');
    await workbench.expectLabels({ mix: none, cold: share(100) });
  });

  test('loads several profiles as one', async () => {
    project.record({ ...firstRun, mix: 2000 }, 'slower.data');
    project.record(firstRun, 'faster.data');
    await workbench.run('Heatline: Load Several Profiles as One…');
    await workbench.choose('slower.data');
    await workbench.choose('faster.data');
    await workbench.press('Enter');
    await workbench.expectLabels({ mix: /\b2,500\b/, square: /\b500\b/ });
  });

  test('loads a chosen profile, whose name stays text', async () => {
    const name = 'perf$(zap).data';
    project.record(firstRun, name);
    await workbench.run('Heatline: Choose Profile…');
    await workbench.expectLiteral(workbench.picks, name);
    assert.equal(await workbench.picks.locator('.codicon-zap').count(), 0);
    await workbench.choose('zap');
    await workbench.expectLabels({ mix: share(50) });
  });

  test('compares with a chosen file, by weight and by share', async () => {
    await workbench.run('Heatline: Compare with a File…');
    await workbench.choose('slower.data');
    await workbench.expectLabels({ mix: /−1\.50? s/ });
    await workbench.run('Heatline: Compare by Weight or Share…');
    await workbench.choose('By share');
    await workbench.expectLabels({ mix: /−30(\.0)?\D/, square: /\+15(\.0)?\D/ });
  });

  test('filters by time, and shows the filter and the overall change whole', async () => {
    await workbench.run('Heatline: Filter…');
    await workbench.choose('Time range');
    await workbench.answer('Seconds since the first sample', '0.4995-');
    await workbench.expectWhole(workbench.statusItem, /500 of 1,000 samples \(from 0\.4995 s\)/);
    await workbench.expectWhole(workbench.changeItem, /−.* against slower\.data/);
    await workbench.run('Heatline: Stop Comparing');
    await workbench.expectLabels({ mix: none, square: share(50), hash: share(30) });
    await workbench.changeItem.waitFor({ state: 'hidden' });
    await workbench.run('Heatline: Clear Filter');
  });
}
