// Draws the exported page from the JSON in it. All text reaches the document as text nodes.

import { FlameChart } from './flame_chart.js';

/**
 * @typedef {[file: number, line: number]} Place
 * @typedef {{ figure: string, share: number, text: string, label: string, place?: Place }} Row
 * @typedef {[line: number, code: string, label?: string, heat?: number]} Line
 * @typedef {{ name: string, label: string, lines: Line[], callers: Row[] }} Excerpt
 * @typedef {{ name: string, function: string, place?: Place }} Identity
 * @typedef {[identity: number, value: number, note: string, inlined: boolean, change: number | null, children: Packed[]]} Packed
 * @typedef {import('./flame_chart.js').FlameFrame & { place?: Place, children: Frame[] }} Frame
 * @typedef {object} Data
 * @property {string} title The program, and the day of the recording.
 * @property {string} summary
 * @property {string} contents What the page holds of the sources.
 * @property {string[]} problems
 * @property {{ tab: string, title: string, rows: Row[] }[]} lists
 * @property {{ label: string, excerpts: Excerpt[] }[]} files
 * @property {Identity[]} identities
 * @property {Packed[]} flames From the callers down, and inverted.
 */

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {Data} */
const data = JSON.parse(byId('data').textContent);

/**
 * @param {HTMLElement} parent
 * @param {string} tag
 * @param {string} [className]
 * @param {string} [text]
 * @returns {HTMLElement}
 */
function append(parent, tag, className = '', text = '') {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

/**
 * @param {HTMLElement} parent
 * @param {string} title
 * @param {Row[]} rows
 */
function appendList(parent, title, rows) {
  if (rows.length === 0) return;
  append(parent, 'h2', '', title);
  const widest = Math.max(...rows.map(({ share }) => Math.abs(share)));
  for (const { figure, share, text, label, place } of rows) {
    const row = append(parent, place ? 'button' : 'div', 'row');
    append(row, 'span', 'figure', figure).style.setProperty('--part', `${(100 * Math.abs(share)) / widest}%`);
    append(row, 'span', 'place', label).title = label;
    append(row, 'code', '', text).title = text;
    if (place) row.addEventListener('click', () => showSource(place));
  }
}

/** @param {Place} place */
function showSource([index, wanted]) {
  const file = data.files[index];
  const excerpt = file?.excerpts.findLast(({ lines }) => (lines[0]?.[0] ?? 0) <= wanted);
  if (!file || !excerpt) return;
  const pane = byId('source');
  pane.replaceChildren();
  append(
    append(pane, 'h2', '', `${excerpt.name} `),
    'small',
    '',
    [file.label, excerpt.label].filter(Boolean).join(' · '),
  );
  const listing = append(pane, 'div', 'listing');
  appendList(pane, 'Called from', excerpt.callers);
  for (const [number, code, label = '', heat = 0] of excerpt.lines) {
    const line = append(listing, 'div', `line heat${heat}`);
    append(line, 'span', 'count', label);
    append(line, 'span', 'number', String(number));
    append(line, 'code', '', code);
    if (number === wanted) line.ariaCurrent = 'true';
  }
  listing.querySelector('[aria-current]')?.scrollIntoView({ block: 'center' });
  pane.scrollLeft = 0;
}

/**
 * @param {Packed} packed
 * @returns {Frame}
 */
function unpacked([identity, value, note, inlined, change, children]) {
  const { name = '', ...rest } = data.identities[identity] ?? {};
  const frame = { ...rest, name, title: name + note, value, inlined, children: children.map(unpacked) };
  return change === null ? frame : { ...frame, change };
}

/** @type {(frame: Packed, all: number) => number} */
function depthOfFork(frame, all) {
  const widest = frame[5].find((child) => child[1] > 0.9 * all);
  return widest ? 1 + depthOfFork(widest, all) : 0;
}

/** @param {HTMLElement} pane */
function showFlame(pane) {
  const tools = append(pane, 'div', 'tools');
  const search = Object.assign(document.createElement('input'), { type: 'search', placeholder: 'Search' });
  tools.append(search);
  const [invert, reset] = [append(tools, 'button', '', 'Inverted'), append(tools, 'button', '', 'Reset zoom')];
  const status = append(tools, 'output');
  const scroller = append(pane, 'div', 'scroller');
  /** @type {FlameChart<Frame>} */
  const chart = new FlameChart(
    append(scroller, 'div'),
    ({ place }) => place && showSource(place),
    (title) => (status.textContent = title ?? ''),
  );
  /** @type {(inverted: boolean) => void} */
  const show = (inverted) => {
    const root = data.flames[Number(inverted)];
    invert.ariaPressed = String(inverted);
    scroller.classList.toggle('inverted', inverted);
    chart.show(root && unpacked(root), inverted);
    // The view starts near the first fork, since the frames before it say nothing.
    const rowHeight = scroller.querySelector('.frame')?.getBoundingClientRect().height ?? 0;
    if (root) scroller.scrollTop = (inverted ? 1 : -1) * Math.max(0, depthOfFork(root, root[1]) - 2) * rowHeight;
  };
  search.addEventListener('input', () => (status.textContent = chart.search(search.value)));
  invert.addEventListener('click', () => show(invert.ariaPressed !== 'true'));
  reset.addEventListener('click', () => chart.resetZoom());
  show(false);
}

/** @param {HTMLElement} pane */
function showContents(pane) {
  for (const problem of data.problems) append(pane, 'p', 'problem', problem);
  append(pane, 'p', '', data.contents);
  data.files.forEach(({ label, excerpts }, index) => {
    append(pane, 'h2', '', label);
    for (const excerpt of excerpts) {
      const row = append(pane, 'button', 'row excerpt');
      append(row, 'code', '', excerpt.name || `line ${excerpt.lines[0]?.[0]}`);
      append(row, 'span', 'place', excerpt.label);
      row.addEventListener('click', () => showSource([index, excerpt.lines[0]?.[0] ?? 0]));
    }
  });
}

/** @type {Map<string, (pane: HTMLElement) => void>} */
const tabs = new Map();
for (const { tab } of data.lists)
  tabs.set(tab, (pane) => {
    for (const list of data.lists) if (list.tab === tab) appendList(pane, list.title, list.rows);
    if (!pane.hasChildNodes()) append(pane, 'p', '', 'There is nothing to list.');
  });
if (data.flames.length > 0) tabs.set('Flame graph', showFlame);
tabs.set(data.problems.length > 0 ? `Contents and problems (${data.problems.length})` : 'Contents', showContents);

for (const [name, fill] of tabs)
  append(byId('tabs'), 'button', '', name).addEventListener('click', ({ target }) => {
    for (const tab of byId('tabs').children) tab.ariaPressed = String(tab === target);
    document.body.classList.toggle('wide', fill === showFlame);
    byId('list').replaceChildren();
    fill(byId('list'));
  });
document.title = data.title;
byId('summary').textContent = `${data.title} · ${data.summary}`;
byId('tabs').querySelector('button')?.click();
const first = data.lists[0]?.rows.find(({ place }) => place)?.place;
if (first) showSource(first);
byId('source').hidden = data.files.length === 0;
