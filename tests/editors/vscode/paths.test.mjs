// Finding the cause in a program with templates, overloads, recursion and a library that calls back.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { Program } from './program.mjs';
import { share } from './project.mjs';
import { eventually } from './tools.mjs';

export default function ({ test, workbench, codeServer }) {
  const program = new Program(codeServer.scratch, 'paths_through_one_long_named_file.cpp', 'paths');
  const instances = program.addressesOf('instance');
  const stacks = [
    { frames: [instances[0], 'addsInt'], samples: 50 },
    { frames: [instances.at(-1), 'addsLong'], samples: 50 },
    { frames: ['scaleInt', 'leaves', 'recurses', 'recurses', 'callsWalk'], samples: 300 },
    { frames: ['scaleInt', 'firstScale'], samples: 150 },
    { frames: ['scaleInt', 'secondScale'], samples: 100 },
    { frames: ['scaleLong', 'callsLong'], samples: 120 },
    { frames: ['interrupt', 'scaleLong', 'callsLong'], samples: 30 },
    { frames: ['callback', 'step', 'apply', 'callsLibrary'], samples: 200 },
  ];

  test('keeps the file and line of each row in sight at the default width', async () => {
    program.recordStacks(stacks);
    await workbench.run('Heatline: Restart Server');
    await workbench.openFile(program.source);
    await workbench.expectLabels({ scaleInt: share(55) });
    for (const view of ['Hot Lines', 'Hot Functions']) {
      await workbench.expectInSight(workbench.rows(view).first(), `.cpp:${program.placeOf('scaleInt').line}`);
    }
  });

  test('follows the hottest path through a recursion, and not into an interrupt', async () => {
    await workbench.moveTo('recurses');
    await workbench.run('Heatline: Follow the Hottest Path');
    await workbench.expectCursor('leaves');
    await workbench.expectLiteral(workbench.toasts, 'Recursion');
    await workbench.moveTo('scaleLong');
    await workbench.run('Heatline: Follow the Hottest Path');
    await workbench.expectLiteral(workbench.toasts, 'The path ends here');
    await workbench.expectCursor('scaleLong');
    await workbench.run('Notifications: Clear All Notifications');
  });

  test('marks a recursion among the callers', async () => {
    await workbench.moveTo('leaves');
    await workbench.run('Heatline: Show Callers');
    await workbench.expectTexts(workbench.rows('Callers'), [/^30.*walk.*recursion/]);
  });

  test('lists callers in your own code, and each calling line with its share', async () => {
    await workbench.moveTo('callback');
    await workbench.run('Heatline: Show Callers');
    await workbench.expectTexts(workbench.rows('Callers'), [/^20.*main.*via libraryApply/]);
    await workbench.run('Heatline: List Everything');
    await workbench.expectTexts(workbench.rows('Callers'), [/^20.*libraryStep/]);
    await workbench.run('Heatline: List Your Code Only');

    await workbench.moveTo('instance');
    await workbench.run('Heatline: Show Callers');
    await workbench.expectTexts(workbench.rows('Callers'), [/^10.*main.*2 lines/]);
    await workbench.rows('Callers').first().locator('.monaco-tl-twistie').click();
    await workbench.expectTexts(workbench.rows('Callers'), [/^10/, /^5.*\+= 1/, /^5.*\+= 1/]);
  });

  test('filters through all instances of a template', async () => {
    await workbench.moveTo('instance');
    await workbench.run('Heatline: Only Stacks Through This Function');
    await workbench.expectLabels({ addsInt: share(50), addsLong: share(50) });
    await workbench.run('Heatline: Clear Filter');
    await workbench.expectLabels({ scaleInt: share(55) });
  });

  test('sends the whole line of a terminal link', async () => {
    const name = '(anonymous namespace)::Sum<long>::operator+=(long)';
    const offset = `+${program.addressOf('callback')}`;
    const report = path.join(codeServer.scratch, 'report');
    fs.writeFileSync(
      report,
      `\t${name}+0x0c (${program.binary})\n` +
        `    #0 0x7e57ab1e0000 in ?? (/elsewhere/renamed${offset}) (BuildId: ${program.buildId})\n`,
    );
    await workbench.run('Terminal: Create New Terminal');
    await workbench.expectTexts(workbench.terminal, [/[$#]$/]);
    await workbench.page.keyboard.type(`cat ${report}\n`);
    await workbench.followTerminalLink('(long)+0x0c');
    await workbench.expectCursor('instance');
    await workbench.followTerminalLink(offset);
    await workbench.expectCursor('callback');
    await workbench.run('Terminal: Kill All Terminals');
  });

  // The two overloads of scale have one name, and the cheaper one is drawn second.
  const scale = workbench.flameFrames.bind(workbench, 'scale');
  const expectZoomedOn = (title) =>
    eventually(async () => {
      const titles = await scale().evaluateAll((frames) => frames.map((frame) => frame.title));
      assert.equal(titles.length, 1, `${titles.join(' and ')} are shown`);
      assert.match(titles[0], title);
    });

  test('keeps the zoom of the flame graph on one overload through a new recording', async () => {
    await workbench.run('Heatline: Show Flame Graph');
    await scale().and(workbench.flameFrames('150 samples')).click();
    await expectZoomedOn(/150 samples/);
    program.recordStacks([...stacks, { frames: ['scaleLong', 'callsLong'], samples: 10 }]);
    await expectZoomedOn(/160 samples/);
  });

  test('restores the flame graph, with its zoom, after the window is reloaded', async () => {
    await workbench.reload();
    await expectZoomedOn(/160 samples/);
    await workbench.closeTab('Flame Graph');
  });
}
