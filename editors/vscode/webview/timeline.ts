// The strip above the flame graph: each thread's running and waiting over time.

import type { FromPage } from '../src/flame_messages';
import type { Filter, Timeline } from '../src/protocol';

type Send = (message: FromPage) => void;

function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  text = '',
): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** Draws each slice as a bar of its running time, with its waiting time on top. */
function barsOf({ running, waiting }: Timeline['rows'][number]): SVGElement {
  const svg = document.createElementNS('http://www.w3.org/2000/svg', 'svg');
  svg.setAttribute('viewBox', `0 0 ${running.length} 100`);
  svg.setAttribute('preserveAspectRatio', 'none');
  const leastVisible = 12;
  const heights = running.map((level) => (level > 0 ? Math.max(level, leastVisible) : 0));
  const tops = heights.map((height, slice) => Math.min(height + (waiting[slice] ?? 0), 100));
  for (const [kind, levels] of Object.entries({ waiting: tops, running: heights })) {
    const path = svg.appendChild(document.createElementNS('http://www.w3.org/2000/svg', 'path'));
    path.setAttribute('class', kind);
    path.setAttribute('d', `M0 100${levels.map((level) => `V${100 - level}h1`).join('')}V100z`);
  }
  return svg;
}

function headOf({ label, detail, tid }: Timeline['rows'][number], filter: Filter, send: Send): HTMLElement {
  const head = create('div', 'thread');
  const name = head.appendChild(create('span', 'name', label));
  name.title = `${label}: ${detail}`;
  if (tid === undefined) return head;
  const isOnly = filter.tid === tid;
  const only = head.appendChild(create('button', '', isOnly ? 'all' : 'only'));
  only.title = isOnly ? 'Count all threads' : 'Count only this thread';
  only.onclick = () => {
    send({ kind: 'filter', parts: ['tid'], filter: isOnly ? {} : { tid } });
  };
  const without = head.appendChild(create('button', '', '×'));
  without.title = 'Leave this thread out';
  without.onclick = () => {
    send({ kind: 'leaveOut', tid });
  };
  return head;
}

/** Shows the time filter over the bars. Dragging sets it, and a click removes it. */
function addRange(lanes: HTMLElement, axis: HTMLElement, seconds: number, filter: Filter, send: Send): void {
  const range = lanes.appendChild(create('div', 'range'));
  const show = (from?: number, to?: number): void => {
    range.hidden = from === undefined && to === undefined;
    const [start, end] = [from ?? 0, Math.min(to ?? seconds, seconds)];
    Object.assign(range.style, { left: `${(100 * start) / seconds}%`, right: `${100 - (100 * end) / seconds}%` });
    axis.textContent = range.hidden
      ? `${seconds.toPrecision(3)} s · drag to choose a time range`
      : `${start} s to ${end} s of ${seconds.toPrecision(3)} s · click for all`;
  };
  const digits = Math.min(Math.max(3 - Math.floor(Math.log10(seconds)), 0), 6);
  const timeAt = ({ clientX }: PointerEvent): number => {
    const { left, width } = lanes.getBoundingClientRect();
    return Number((Math.min(Math.max((clientX - left) / width, 0), 1) * seconds).toFixed(digits));
  };
  show(filter.from, filter.to);
  lanes.onpointerdown = (down) => {
    const rangeTo = (event: PointerEvent): Filter => {
      const [from, to] = [timeAt(down), timeAt(event)].sort((a, b) => a - b);
      return Math.abs(event.clientX - down.clientX) < 3 || from === to ? {} : { from, to };
    };
    lanes.setPointerCapture(down.pointerId);
    lanes.onpointermove = (move) => {
      show(rangeTo(move).from, rangeTo(move).to);
    };
    lanes.onpointerup = (up) => {
      lanes.onpointermove = lanes.onpointerup = null;
      send({ kind: 'filter', parts: ['from', 'to'], filter: rangeTo(up) });
    };
  };
}

export function drawTimeline(strip: HTMLElement, timeline: Timeline | undefined, filter: Filter, send: Send): void {
  strip.replaceChildren();
  if (!timeline) return;
  const [heads, lanes, key, axis] = [
    create('div', 'heads'),
    create('div', 'lanes'),
    create('div', 'key'),
    create('div', 'axis'),
  ];
  heads.append(...timeline.rows.map((row) => headOf(row, filter, send)));
  lanes.append(...timeline.rows.map(barsOf));
  if (timeline.rows.some(({ waiting }) => waiting.some(Boolean)))
    key.append(create('span', 'running', 'running'), create('span', 'waiting', 'waiting'));
  if (filter.withoutThreads) {
    key.appendChild(create('button', '', 'show all threads')).onclick = () => {
      send({ kind: 'filter', parts: ['withoutThreads'], filter: {} });
    };
  }
  addRange(lanes, axis, timeline.seconds, filter, send);
  strip.append(heads, lanes, key, axis);
}
