// The flame graph's page. Names reach the document only as text nodes and attribute values.

import { FlameChart } from '../../../server/page/flame_chart.js';
import type { FromPage, ToPage } from '../src/flame_messages';
import type { Flame } from '../src/protocol';
import { drawTimeline } from './timeline';
import '../../../server/page/flame_chart.css';
import './flame.css';
import './timeline.css';

/** What the user has chosen. VS Code keeps it across a reload of the window. */
interface State {
  inverted: boolean;
  search: string;
  /** The ids of the functions from below the root to the zoomed frame. */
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
const title = element('title', HTMLElement);
const matched = element('matched', HTMLElement);
const details = element('details', HTMLElement);
const search = element('search', HTMLInputElement);
const invert = element('invert', HTMLElement);
const hint = 'Click a frame to zoom in and see its source.';
let state = extension.getState() ?? { inverted: false, search: '', zoomed: [] };

function remember(change: Partial<State>): void {
  state = { ...state, ...change };
  extension.setState(state);
}

const chart = new FlameChart<Flame>(
  element('graph', HTMLElement),
  ({ uri, line }) => {
    remember({ zoomed: chart.zoomed });
    if (uri !== undefined) extension.postMessage({ kind: 'open', place: { uri, line } });
  },
  (label) => (details.textContent = label ?? hint),
);

function show(message: ToPage): void {
  const drawing = message.kind === 'graph' ? message : undefined;
  title.textContent = message.kind === 'graph' ? message.graph.title : message.text;
  details.textContent = drawing ? hint : '';
  const post = extension.postMessage.bind(extension);
  drawTimeline(element('timeline', HTMLElement), drawing?.timeline, drawing?.filter ?? {}, post);
  document.body.classList.toggle('inverted', drawing?.inverted ?? false);
  chart.show(drawing?.graph.root, drawing?.inverted ?? false, state.zoomed);
  matched.textContent = search.value === '' ? '' : chart.search(search.value);
}

function resetZoom(): void {
  remember({ zoomed: [] });
  chart.resetZoom();
}

window.addEventListener('message', ({ data }: MessageEvent<ToPage>) => {
  show(data);
});
window.addEventListener('keydown', ({ key }) => {
  if (key === 'Escape') resetZoom();
});
search.addEventListener('input', () => {
  remember({ search: search.value });
  matched.textContent = chart.search(search.value);
});
element('reset', HTMLElement).addEventListener('click', resetZoom);

function askForGraph(): void {
  invert.ariaPressed = String(state.inverted);
  extension.postMessage({ kind: 'draw', inverted: state.inverted });
}

invert.addEventListener('click', () => {
  remember({ inverted: !state.inverted, zoomed: [] });
  askForGraph();
});
search.value = state.search;
askForGraph();
