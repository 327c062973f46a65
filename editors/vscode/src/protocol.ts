// The messages of docs/protocol.md, as far as the extension uses them.

export const protocolNumber = 1;

export interface Problem {
  code: string;
  severity: 'error' | 'warning' | 'note';
  message: string;
  cause: string;
  remedy: string;
  share?: number;
}

export interface Filter {
  pid?: number;
  tid?: number;
  command?: string;
  from?: number;
  to?: number;
  function?: string;
  /** The ids of functions and the keys of lines. */
  without?: string[];
  withoutThreads?: number[];
}

export interface View {
  enabled: boolean;
  probes: boolean;
  event: string;
  moreEvents: string[];
  metric: 'total' | 'withInlined' | 'self';
  relativeTo: 'profile' | 'function';
  compareBy: 'weight' | 'share';
  showStale: boolean;
  filter: Filter;
}

export interface Status {
  state: 'empty' | 'waiting' | 'loading' | 'ready' | 'failed';
  summary: string;
  summaryParts: string[];
  revision: number;
  profile?: string;
  baseline?: string;
  change?: string;
  events: { name: string; samples: number; parts?: string[] }[];
  view: View;
  problems: Problem[];
}

/** A source location. `uri` is absent if the file is missing, and `line` if it changed since the build. */
export interface Place {
  uri?: string;
  line?: number;
}

export interface Item extends Place {
  label: string;
  figure: string;
  text: string;
  detail: string;
  function?: string;
  inlined?: boolean;
  recursive?: boolean;
  count: { samples: number };
  restored?: { samples: number };
  via?: string;
  lines?: Item[];
  note?: string;
  lineKey?: string;
}

export interface Published {
  uri: string;
  version: number;
}

export interface AnnotatedLine {
  line: number;
  label: string;
  heat: number;
  change?: 'better' | 'worse' | 'same';
  /** The count is stale, and is drawn at its recorded line number because `showStale` is on. */
  stale?: boolean;
}

export interface Annotations extends Published {
  stale: boolean;
  staleReason?: string;
  comparing?: boolean;
  lines: AnnotatedLine[];
  functions: { line: number; label: string; staleReason?: string }[];
  loops: { line: number; label: string }[];
}

export interface ProbeLine {
  uri: string;
  line: number;
  label: string;
  commands?: { tool: string; label: string; text: string }[];
}

export interface Probes extends Published {
  lines: ProbeLine[];
}

export interface AddressFrame extends Place {
  function: string;
  label: string;
}

export interface Candidate {
  label: string;
  frames: AddressFrame[];
  /** Explains why the candidate has no source line. */
  message?: string;
}

export interface Flame extends Place {
  name: string;
  value: number;
  title: string;
  /** Absent at the root. */
  function?: string;
  inlined?: boolean;
  change?: number;
  children: Flame[];
}

export interface FlameGraph {
  title: string;
  root: Flame;
}

export interface Position {
  textDocument: { uri: string };
  position: { line: number; character: number };
}

/** The target of a request for callers, callees or probes. */
export type Subject = Position | { function: string };

export interface Calls {
  title: string;
  function?: string;
  lineKey?: string;
  items: Item[];
  wakers?: Item[];
}

export interface Timeline {
  seconds: number;
  /** Each slice has a percentage. */
  rows: { label: string; detail: string; tid?: number; running: number[]; waiting: number[] }[];
}

/** The instructions of the first of `copies`, as the rows of a document. */
export interface Assembly {
  copies: { copy: string; label: string; text: string; detail: string }[];
  /** `places` are indexes into the list of that name, and `jump` is a row. */
  rows: { text: string; heat?: number; jump?: number; places: number[] }[];
  places: Required<Place>[];
  folds: { first: number; last: number }[];
  hottest: number;
}

export interface Recording {
  /** The program and its arguments. */
  arguments: string[];
  cwd: string;
  refusal?: string;
  /** The shell command that ends the refusal. */
  remedyCommand?: string;
  /** What to tell the user before runs are counted, and the ways to go on. */
  question?: string;
  choices?: { label: string; arguments: string[] }[];
}

/** The line whose runs to count. */
export interface Probe {
  textDocument: { uri: string };
  position: { line: number; character: number };
  wholeFunction: boolean;
}

type Nothing = Record<string, never>;

/** Each request's parameters and result. */
export interface Requests {
  'heatline/load': [{ paths: string[] }, unknown];
  'heatline/clear': [Nothing, null];
  'heatline/profiles': [Nothing, { items: { path: string; label: string; detail: string }[] }];
  'heatline/setView': [Partial<View>, Status];
  'heatline/filters': [Nothing, { items: { label: string; detail: string; filter: Filter }[] }];
  'heatline/hotLines': [{ everything: boolean }, { title?: string; items: Item[] }];
  'heatline/hotFunctions': [{ everything: boolean }, { title?: string; items: Item[] }];
  'heatline/hotLoops': [{ everything: boolean }, { title?: string; items: Item[] }];
  'heatline/assembly': [Subject | { copy: string }, Assembly];
  'heatline/nextHotLine': [Partial<Position> & { backwards: boolean }, Item | null];
  'heatline/callers': [Subject & { path?: string[]; ownCode?: boolean }, Calls];
  'heatline/callees': [Subject & { path?: string[]; ownCode?: boolean }, Calls];
  'heatline/hottestCallee': [Position, Item | null];
  'heatline/compare': [{ path?: string }, Status];
  'heatline/stopComparing': [Nothing, Status];
  'heatline/changes': [Nothing, Record<'gains' | 'losses' | 'functionGains' | 'functionLosses' | 'unmatched', Item[]>];
  'heatline/flameGraph': [{ inverted: boolean }, FlameGraph];
  'heatline/timeline': [{ slices: number; rows: number }, Timeline];
  'heatline/resolve': [{ address: string }, { candidates: Candidate[] }];
  'heatline/explain': [{ address?: string }, { text: string }];
  'heatline/probes': [Subject, { lines: ProbeLine[] }];
  'heatline/exportPage': [{ path: string; source: boolean; force: boolean }, { path: string }];
  'heatline/recordCommand': [{ command: string; waits?: boolean; probe?: Probe }, Recording];
}
