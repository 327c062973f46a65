// The messages between the extension and the flame graph's webview.

import type { FlameGraph, Place } from './protocol';

export type ToPage = { kind: 'graph'; graph: FlameGraph; inverted: boolean } | { kind: 'notice'; text: string };

export type FromPage = { kind: 'draw'; inverted: boolean } | { kind: 'open'; place: Place };
