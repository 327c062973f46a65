// The flame graph's page. Names reach the document only as text nodes and attribute values.

import flamegraph, { type Chart, type Frame } from 'd3-flame-graph';
import { select } from 'd3-selection';
import type { FromPage, ToPage } from '../src/flame_messages';
import type { Flame } from '../src/protocol';
import { drawTimeline } from './timeline';
import './flame.css';
import './timeline.css';

/** What the user has chosen. VS Code keeps it across a reload of the window. */
interface State {
  inverted: boolean;
  search: string;
  /** The ids of the functions from below the root to the zoomed frame. Names would not tell overloads apart. */
  zoomed: (string | undefined)[];
}

declare function acquireVsCodeApi(): {
  postMessage(message: FromPage): void;
  getState(): State | undefined;
  setState(state: State): void;
};

function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no #${id}.`);
  return found;
}

const extension = acquireVsCodeApi();
const graph = element('graph', HTMLElement);
const title = element('title', HTMLElement);
const matched = element('matched', HTMLElement);
const details = element('details', HTMLElement);
const search = element('search', HTMLInputElement);
const invert = element('invert', HTMLElement);
const hint = 'Click a frame to zoom in and see its source.';
let chart: Chart<Flame> | undefined;
let state = extension.getState() ?? { inverted: false, search: '', zoomed: [] };

function remember(change: Partial<State>): void {
  state = { ...state, ...change };
  extension.setState(state);
}

function blend(name: string, amount: number, base: string): string {
  const themed = (colour: string): string => `var(--vscode-heatline-flame${colour}Background)`;
  return `color-mix(in srgb, ${themed(name)} ${Math.round(amount * 100)}%, ${themed(base)})`;
}

/** A number from 0 to 1 that tells neighbours apart and is the same for a function wherever it appears. */
function shadeOf(name: string): number {
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 1009;
  return hash / 1009;
}

function isInComparison({ data, parent }: Frame<Flame>): boolean {
  return parent === null ? data.change !== undefined : isInComparison(parent);
}

function colourOf(frame: Frame<Flame>): string {
  const { data, highlight } = frame;
  if (highlight) return blend('Match', 1, 'Neutral');
  // The square root keeps small changes visible. A frame whose old cost is unknown stays neutral.
  if (isInComparison(frame)) {
    const { change = 0 } = data;
    return blend(change < 0 ? 'Better' : 'Worse', Math.sqrt(Math.abs(change)), 'Neutral');
  }
  if (data.inlined) return blend('Warm', 0.45 + shadeOf(data.name) * 0.2, 'Neutral');
  return blend('Hot', shadeOf(data.name), 'Warm');
}

function isInsideMatch({ parent }: Frame<Flame>): boolean {
  return parent !== null && (parent.highlight === true || isInsideMatch(parent));
}

function showMatches(found: Frame<Flame>[], whole: number): void {
  const weight = found.filter((frame) => !isInsideMatch(frame)).reduce((sum, frame) => sum + frame.data.value, 0);
  if (search.value === '') matched.textContent = '';
  else matched.textContent = found.length === 0 ? 'No match' : `${((100 * weight) / whole).toFixed(1)}% matched`;
}

function createChart(root: Flame, inverted: boolean): Chart<Flame> {
  return flamegraph<Flame>()
    .width(graph.clientWidth)
    .cellHeight(20)
    .minFrameSize(1)
    .inverted(inverted)
    .resetHeightOnZoom(true)
    .transitionDuration(0)
    .setColorMapper(colourOf)
    .setLabelHandler((frame) => frame.data.title)
    .setDetailsHandler((label) => (details.textContent = label ?? hint))
    .setSearchMatch((frame, term) => term !== '' && frame.data.name.toLowerCase().includes(term.toLowerCase()))
    .setSearchHandler((found) => {
      showMatches(found, root.value);
    });
}

function pathTo({ data, parent }: Frame<Flame>): State['zoomed'] {
  return parent ? [...pathTo(parent), data.function] : [];
}

/** Follows a path down from `frame`, and returns the deepest frame that is on it. */
function frameAt(frame: Frame<Flame>, [id, ...rest]: State['zoomed']): Frame<Flame> {
  const child = frame.children?.find(({ data }) => data.function === id);
  return child ? frameAt(child, rest) : frame;
}

function onZoom(frame: Frame<Flame>): void {
  remember({ zoomed: pathTo(frame) });
  const { uri, line } = frame.data;
  if (uri !== undefined) extension.postMessage({ kind: 'open', place: { uri, line } });
}

function show(message: ToPage): void {
  chart?.destroy();
  chart = undefined;
  matched.textContent = '';
  title.textContent = message.kind === 'graph' ? message.graph.title : message.text;
  details.textContent = message.kind === 'graph' ? hint : '';
  const { timeline, filter = {} } = message.kind === 'graph' ? message : {};
  drawTimeline(element('timeline', HTMLElement), timeline, filter, extension.postMessage.bind(extension));
  if (message.kind !== 'graph') return;
  document.body.classList.toggle('inverted', message.inverted);
  chart = createChart(message.graph.root, message.inverted);
  select(graph).datum(message.graph.root).call(chart);
  if (state.zoomed.length > 0) chart.zoomTo(frameAt(chart.findById(0), state.zoomed));
  // Register the handler after restoring the zoom, because the chart reports every zoom as a click.
  chart.onClick(onZoom);
  if (search.value !== '') chart.search(search.value);
}

window.addEventListener('message', ({ data }: MessageEvent<ToPage>) => {
  show(data);
});
window.addEventListener('keydown', ({ key }) => {
  if (key === 'Escape') chart?.resetZoom();
});
search.addEventListener('input', () => {
  remember({ search: search.value });
  chart?.search(search.value);
});
element('reset', HTMLElement).addEventListener('click', () => chart?.resetZoom());

function askForGraph(): void {
  invert.ariaPressed = String(state.inverted);
  extension.postMessage({ kind: 'draw', inverted: state.inverted });
}

invert.addEventListener('click', () => {
  remember({ inverted: !state.inverted, zoomed: [] });
  askForGraph();
});
window.addEventListener('resize', () => chart?.width(graph.clientWidth).update());
search.value = state.search;
askForGraph();
