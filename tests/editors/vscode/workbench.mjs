// VS Code in the browser, as a user sees and operates it. All knowledge of its document structure is here.

import assert from 'node:assert/strict';
import { eventually, findProgram, patience, requirePackage } from './tools.mjs';

const offline = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

/** Text as it looks: without the word joiners that keep names from being markup, and with ordinary spaces. */
const visible = (text) => text.replaceAll('\u2060', '').replace(/\s+/g, ' ').trim();

/** Runs in the browser. */
function readLines(editor) {
  const marks = '[class*="TextEditorDecorationType"]';
  const top = (element) => Math.round(element.getBoundingClientRect().top);
  const beside = (line, selector) => [...editor.querySelectorAll(selector)].filter((it) => top(it) === top(line));
  return [...editor.querySelectorAll('.view-line')].map((line) => {
    const labels = [...line.querySelectorAll(marks)].map((mark) => getComputedStyle(mark, '::after'));
    const backgrounds = beside(line, `.view-overlays ${marks}`).map((mark) => getComputedStyle(mark).backgroundColor);
    const start = [...line.firstChild.children].find((span) => span.textContent !== '');
    return {
      number: Number(beside(line, '.line-numbers')[0]?.textContent),
      text: line.textContent,
      left: start?.getBoundingClientRect().left,
      top: top(line),
      label: labels.flatMap(({ content }) => (content === 'none' ? [] : [content.slice(1, -1)])).join(' '),
      labelColour: labels.at(-1)?.color,
      tint: backgrounds.find((colour) => colour !== 'rgba(0, 0, 0, 0)'),
      current: beside(line, '.active-line-number').length > 0,
      gutterMark: beside(line, `.glyph-margin-widgets ${marks}`).length > 0,
    };
  });
}

/** Runs in the browser. Gives the box of the letter at an offset in an element's text. */
function boxOfLetter(element, offset) {
  const textNodesOnly = 4;
  const walker = element.ownerDocument.createTreeWalker(element, textNodesOnly);
  while (offset >= walker.nextNode().length) offset -= walker.currentNode.length;
  const range = element.ownerDocument.createRange();
  range.setStart(walker.currentNode, offset);
  range.setEnd(walker.currentNode, offset + 1);
  return range.getBoundingClientRect().toJSON();
}

export class Workbench {
  async open(address, folder, file, viewport = { width: 1400, height: 900 }) {
    const executablePath = findProgram('chromium');
    this.browser = await requirePackage('playwright-core').chromium.launch({ executablePath, args: offline });
    this.page = await this.browser.newPage({ viewport, permissions: ['clipboard-read', 'clipboard-write'] });
    this.page.setDefaultTimeout(patience);
    const payload = encodeURIComponent(JSON.stringify([['openFile', `vscode-remote://${address}${file}`]]));
    await this.page.goto(`http://${address}/?folder=${folder}&payload=${payload}`, { timeout: 4 * patience });
    await this.statusItem.waitFor({ timeout: 4 * patience });
  }

  get statusItem() {
    return this.page.locator('[id="heatline.heatline.status"]');
  }

  get changeItem() {
    return this.page.locator('[id="heatline.heatline.change"]');
  }

  get dialog() {
    return this.page.locator('.monaco-dialog-box');
  }

  get staleItem() {
    return this.page.locator('[id="heatline.heatline.stale"]');
  }

  get terminal() {
    return this.page.locator('.terminal-wrapper.active .xterm-rows');
  }

  get editor() {
    return this.page.locator('.editor-instance .monaco-editor').first();
  }

  get picks() {
    return this.page.locator('.quick-input-list .monaco-list-row:visible');
  }

  get toasts() {
    return this.page.locator('.notification-toast .notification-list-item-message');
  }

  get hover() {
    return this.editor.locator('.monaco-hover:visible');
  }

  get webview() {
    return this.page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
  }

  /** The frames of the flame graph whose name has this in it. */
  flameFrames(name) {
    return this.webview.locator(`.frame[title*="${name}"]`);
  }

  /** The first, and so the widest, box of the flame graph whose name has this in it. */
  flameFrame(name) {
    return this.flameFrames(name).first();
  }

  pane(title) {
    return this.page.locator('.sidebar .pane', { has: this.page.locator('.pane-header .title', { hasText: title }) });
  }

  /** The rows of a side view, from the top. */
  rows(title) {
    return this.pane(title).getByRole('treeitem');
  }

  /** Waits until the elements' texts match the patterns, one each. */
  async expectTexts(locator, patterns) {
    await eventually(async () => {
      const texts = (await locator.allTextContents()).map(visible);
      assert.equal(texts.length, patterns.length, `${patterns.join(', ')} against ${JSON.stringify(texts)}`);
      patterns.forEach((pattern, index) => assert.match(texts[index], pattern));
    });
  }

  /** Waits until one of the elements shows a text, to the letter. */
  async expectLiteral(locator, text) {
    await eventually(async () => {
      const texts = (await locator.allTextContents()).map(visible);
      assert.ok(
        texts.some((shown) => shown.includes(text)),
        `${text} is not in ${JSON.stringify(texts)}`,
      );
    });
  }

  /** Waits until a status item matches, and none of it is cut off. */
  async expectWhole(item, pattern) {
    await this.expectTexts(item, [pattern]);
    const hiddenWidths = await item.evaluate((item) => [
      item.firstChild.scrollWidth - item.firstChild.clientWidth,
      item.getBoundingClientRect().right - item.parentElement.getBoundingClientRect().right,
    ]);
    assert.ok(Math.max(...hiddenWidths) <= 1, `${pattern} is cut off`);
  }

  async lines() {
    const lines = await this.editor.evaluate(readLines);
    return lines.map((line) => ({ ...line, text: visible(line.text) })).sort((a, b) => a.top - b.top);
  }

  async line(marker) {
    const line = (await this.lines()).find(({ text }) => text.endsWith(`@${marker}`));
    assert.ok(line, `@${marker} is not on the screen`);
    return line;
  }

  /** Waits until each marker's line has a label that matches. */
  async expectLabels(patterns) {
    await eventually(async () => {
      for (const [marker, pattern] of Object.entries(patterns)) {
        const { label } = await this.line(marker);
        assert.match(label, pattern, `@${marker} has "${label}", not ${pattern}`);
      }
    });
  }

  async expectCursor(marker) {
    await eventually(async () => assert.ok((await this.line(marker)).current, `the cursor is not at @${marker}`));
  }

  press(key) {
    return this.page.keyboard.press(key);
  }

  /** Puts the cursor at the start of a marker's line. */
  async moveTo(marker) {
    const { left, top } = await eventually(() => this.line(marker));
    await this.page.mouse.click(left + 1, top + 8);
    await this.expectCursor(marker);
  }

  /** Answers the prompt that has, or will have, these words. */
  async answer(prompt, text) {
    const widget = this.page.locator('.quick-input-widget:visible', { hasText: prompt });
    await widget.locator('.quick-input-box input').fill(text);
    await this.press('Enter');
  }

  async choose(row) {
    await this.picks.filter({ hasText: row }).first().click();
    // A resting pointer brings up a tooltip, which would cover the next picker's rows.
    await this.page.mouse.move(0, 0);
  }

  async searchCommands(title) {
    await this.press('F1');
    await this.page.locator('.quick-input-box input:visible').fill(`>${title}`);
  }

  async run(title) {
    await this.searchCommands(title);
    await this.picks.filter({ hasText: title }).first().dispatchEvent('click');
  }

  async chooseCodeAction(title) {
    const row = this.page.locator('.action-widget .monaco-list-row', { hasText: title }).first();
    // Shortly after the cursor moves, VS Code asks for actions by itself, and drops a request that is under way.
    const box = await eventually(async () => {
      await this.press('Control+.');
      return row.boundingBox({ timeout: patience / 15 });
    });
    // The menu ignores clicks until the mouse has moved over it.
    await this.page.mouse.move(box.x + 30, box.y + box.height / 2, { steps: 2 });
    await this.page.mouse.click(box.x + 40, box.y + box.height / 2);
  }

  /** Follows the link in `word`, in the terminal's last row that has it. */
  async followTerminalLink(word) {
    const row = this.terminal.locator('> div', { hasText: word }).last();
    const box = await row.evaluate(boxOfLetter, (await row.textContent()).indexOf(word));
    await this.page.mouse.move(box.x + 20, box.y + box.height / 2, { steps: 2 });
    await this.page.getByText('Go to the source of this address').waitFor();
    await this.page.keyboard.down('Control');
    await this.page.mouse.click(box.x + 20, box.y + box.height / 2);
    await this.page.keyboard.up('Control');
  }

  /** Chooses from the Heatline part of the context menu of a marker's line. */
  async chooseInContextMenu(marker, title) {
    const { left, top } = await eventually(() => this.line(marker));
    await this.page.mouse.click(left + 20, top + 8, { button: 'right' });
    await this.page.getByRole('menuitem', { name: 'Heatline' }).hover();
    await this.page.getByRole('menuitem', { name: title }).hover();
    await this.press('Enter');
  }

  async openFile(file) {
    const name = file.split('/').at(-1);
    await this.press('Control+p');
    await this.page.locator('.quick-input-box input:visible').fill(file);
    await this.choose(name);
    await this.page.getByRole('tab', { name, selected: true }).waitFor();
  }

  async reload() {
    const loaded = this.page.waitForEvent('load', { timeout: 4 * patience });
    await this.run('Developer: Reload Window');
    await loaded;
    await this.statusItem.waitFor({ timeout: 4 * patience });
  }

  /** Fails unless a side view's row has `text`, with room for an ellipsis after it. */
  async expectInSight(row, text) {
    await this.expectLiteral(row, text);
    const end = (await row.textContent()).split(text)[0] + text;
    const last = await row.evaluate(boxOfLetter, end.length - 1);
    const frame = await row.locator('.monaco-icon-label-container').boundingBox();
    assert.ok(last.right + last.width <= frame.x + frame.width, `${text} is cut off`);
  }

  async trustWorkspace() {
    await this.page.locator('.statusbar-item', { hasText: 'Restricted Mode' }).click();
    const dialog = this.page.locator('.monaco-modal-editor-block');
    await dialog
      .getByRole('button', { name: /^Trust\b/ })
      .first()
      .click();
    await dialog.getByText('You trust this folder').waitFor();
    await dialog
      .getByRole('button', { name: /^Close/ })
      .first()
      .click();
  }

  async closeTab(title) {
    await this.page.getByRole('tab', { name: title }).click({ button: 'middle' });
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** The value of one of the extension's theme colours. */
  colour(name) {
    return this.editor.evaluate((editor, name) => {
      const sample = editor.appendChild(editor.ownerDocument.createElement('span'));
      sample.style.color = `var(--vscode-heatline-${name})`;
      const { color } = getComputedStyle(sample);
      sample.remove();
      return color;
    }, name);
  }
}
