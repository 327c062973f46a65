// What the extension and the flame graph's page say to each other.

import type { FlameGraph, Place } from './protocol';

export type ToPage = { kind: 'graph'; graph: FlameGraph; inverted: boolean } | { kind: 'notice'; text: string };

export type FromPage = { kind: 'draw'; inverted: boolean } | { kind: 'open'; place: Place };
