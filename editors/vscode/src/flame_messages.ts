// The messages between the extension and the flame graph's webview.

import type { Filter, FlameGraph, Place, Timeline } from './protocol';

export type ToPage =
  | { kind: 'graph'; graph: FlameGraph; inverted: boolean; timeline?: Timeline; filter: Filter }
  | { kind: 'notice'; text: string };

export type FromPage =
  | { kind: 'draw'; inverted: boolean }
  | { kind: 'open'; place: Place }
  | { kind: 'filter'; parts: (keyof Filter)[]; filter: Filter }
  | { kind: 'leaveOut'; tid: number };
