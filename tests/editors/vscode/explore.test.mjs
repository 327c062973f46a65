// Finding the way: lists, calls, addresses and probes.

import assert from 'node:assert/strict';
import { hostileName } from './project.mjs';
import { eventually } from './tools.mjs';

export default function ({ test, workbench, project }) {
  test("lists the user's hot lines and functions, or everything", async () => {
    await workbench.run('View: Show Heatline');
    const lines = workbench.rows('Hot Lines');
    await workbench.expectTexts(lines, [/^50.*sum \^=/, /^25.*value \* value/, /^15.*libraryHash/, /^10.*value - 1/]);
    await workbench.expectLiteral(workbench.rows('Hot Functions'), hostileName);
    await lines.nth(2).click();
    await workbench.expectCursor('hash');

    await workbench.moveTo('cold');
    await workbench.press('Control+Shift+Enter');
    await workbench.expectTexts(lines.first(), [RegExp(`program.cpp:${project.placeOf('mix').line + 1}\\D`)]);
    await workbench.run('File: Revert File');

    await workbench.run('Heatline: List Everything');
    await workbench.expectTexts(lines, [/^50/, /^25/, /^15.*library\.h/, /^10/]);
  });

  test('steps through the hot lines, and down the hottest path', async () => {
    await workbench.moveTo('cold');
    await workbench.press('Control+Alt+h');
    await workbench.expectCursor('mix');
    await workbench.press('Control+Alt+h');
    await workbench.expectCursor('square');
    await workbench.press('Control+Shift+Alt+h');
    await workbench.expectCursor('mix');

    await workbench.moveTo('callWork');
    await workbench.run('Heatline: Follow the Hottest Path');
    await workbench.expectCursor('callSum');
  });

  test('shows callers and callees as a tree', async () => {
    await workbench.moveTo('square');
    await workbench.run('Heatline: Show Callers');
    const callers = workbench.rows('Callers');
    await workbench.expectTexts(callers, [/25.*sumSquares/]);
    await callers.first().locator('.monaco-tl-twistie').click();
    await workbench.expectTexts(callers, [/25.*sumSquares/, /25.*work/]);
    await callers.last().click();
    await workbench.expectCursor('callSum');

    await workbench.moveTo('work');
    await workbench.run('Heatline: Show Callees');
    await workbench.expectTexts(workbench.rows('Callees'), [/75.*sumSquares/, /15.*checksum/]);
  });

  test('goes to an address, with a choice among inlined frames', async () => {
    await workbench.run('Heatline: Go to Address…');
    await workbench.answer('An address', `program+${project.addressOf('square')}`);
    await workbench.expectTexts(workbench.picks, [/square/, /sumSquares/]);
    await workbench.picks.last().click();
    await workbench.expectCursor('add');
  });

  test('goes to the address at the cursor', async () => {
    await workbench.moveTo('cold');
    await workbench.press('Control+Shift+Enter');
    await workbench.page.keyboard.insertText(`// at ./program(+${project.addressOf('hash')})`);
    await workbench.run('Heatline: Go to Address at Cursor');
    await workbench.expectCursor('hash');
    await workbench.run('File: Revert File');
  });

  test('explains which files were tried, and one address', async () => {
    await workbench.run('Heatline: Explain Which Files Were Tried');
    await workbench.expectLiteral(workbench.editor, `${project.binary} (build id`);
    await workbench.run('Heatline: Explain an Address…');
    await workbench.answer('An address', `program+${project.addressOf('mix')}`);
    await workbench.expectLiteral(workbench.editor, 'symbol: _Z10sumSquaresl');
    await workbench.closeTab('Heatline explanation');
  });

  test('keeps hostile text as text in a notification', async () => {
    await workbench.run('Heatline: Go to Address…');
    await workbench.answer('An address', '[a](command:x)');
    await workbench.expectLiteral(workbench.toasts, '[a](command:x)');
    assert.equal(await workbench.toasts.locator('a').count(), 0);
    await workbench.run('Notifications: Clear All Notifications');
  });

  test('links addresses in the terminal', async () => {
    const address = `program+${project.addressOf('mix')}`;
    await workbench.run('Terminal: Create New Terminal');
    await workbench.expectTexts(workbench.terminal, [/[$#]$/]);
    await workbench.page.keyboard.type(`echo ${address}\n`);
    await workbench.followTerminalLink(address);
    await workbench.expectCursor('mix');
    await workbench.run('Terminal: Kill All Terminals');
  });

  test('marks probe-able lines, and copies a command for one', async () => {
    await workbench.run('Heatline: Toggle Probe Marks');
    await eventually(async () => assert.ok((await workbench.line('cold')).gutterMark));
    assert.equal((await workbench.lines()).find(({ text }) => text.startsWith('#include')).gutterMark, false);

    await workbench.moveTo('cold');
    await workbench.run('Heatline: List Probe-able Lines of This Function');
    await workbench.choose(/sum \^=/);
    await workbench.expectCursor('mix');
    await workbench.choose(/perf probe/);
    // The fixture is position-independent, so its addresses are file offsets too.
    await eventually(async () =>
      assert.match(await workbench.clipboard(), RegExp(`^.*perf probe.*${project.addressOf('mix')}`)),
    );

    await workbench.moveTo('cold');
    await workbench.press('Home');
    await workbench.chooseCodeAction(/bpftrace/);
    await eventually(async () =>
      assert.match(await workbench.clipboard(), RegExp(`bpftrace.*${project.addressOf('cold')}`)),
    );

    await workbench.run('Heatline: Toggle Probe Marks');
    await eventually(async () => assert.equal((await workbench.line('cold')).gutterMark, false));
  });

  test("lists a named function's probes, and copies the command for the cursor's line", async () => {
    await workbench.run('Heatline: List Probe-able Lines by Function Name…');
    await workbench.answer('The function whose', 'checksum');
    await workbench.expectTexts(workbench.picks, [/long checksum/, /libraryHash/, /\}/]);
    await workbench.choose('libraryHash');
    await workbench.expectLiteral(workbench.picks, 'bpftrace');
    await workbench.press('Escape');

    await workbench.run('Heatline: Copy Probe Command…');
    await workbench.choose('uprobe_events');
    await eventually(async () =>
      assert.match(await workbench.clipboard(), RegExp(`${project.addressOf('hash')}.*uprobe_events`)),
    );
  });
}
