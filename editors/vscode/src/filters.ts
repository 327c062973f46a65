import * as vscode from 'vscode';
import type { Context } from './context';
import { type Choices, pick } from './picks';
import type { Filter, Subject } from './protocol';
import type { Row } from './rows';
import type { Server } from './server';
import { subjectOf } from './source';

const timeRange = /^\s*(\d+\.?\d*|\.\d+)?\s*-\s*(\d+\.?\d*|\.\d+)?\s*$/;

/** Changes some parts of the filter and keeps the others. A part given as `undefined` is removed. */
export async function amend(server: Server, parts: Filter): Promise<void> {
  await server.request('heatline/setView', { filter: { ...server.status?.view.filter, ...parts } });
}

async function filterByTime(server: Server): Promise<void> {
  const current = server.status?.view.filter;
  const text = await vscode.window.showInputBox({
    prompt: 'Seconds since the first sample; either end may be left out',
    value: `${current?.from ?? ''}-${current?.to ?? ''}`.replace(/^-$/, ''),
    placeHolder: '1.5-4',
    validateInput: (typed) => (typed === '' || timeRange.test(typed) ? undefined : 'Type a range: 1.5-4, 2- or -10.'),
  });
  if (text === undefined) return;
  const [, from, to] = timeRange.exec(text) ?? [];
  await amend(server, { from: from ? Number(from) : undefined, to: to ? Number(to) : undefined });
}

async function filterByName(server: Server): Promise<void> {
  const name = await vscode.window.showInputBox({ prompt: 'Count only the stacks through the function of this name' });
  if (name !== undefined) await amend(server, { function: name || undefined });
}

async function filterThrough(server: Server, subject: Subject): Promise<void> {
  const id = 'function' in subject ? subject.function : (await server.request('heatline/callers', subject)).function;
  if (id === undefined) throw new Error('The cursor is not in a function that has samples.');
  await amend(server, { function: id });
}

async function leaveOutLine(server: Server, row?: Row): Promise<void> {
  const { lineKey, function: id } = row?.item ?? (await server.request('heatline/callers', subjectOf()));
  const key = lineKey ?? id;
  if (key !== undefined) await amend(server, { without: [...(server.status?.view.filter.without ?? []), key] });
}

export function leaveOutThread(server: Server, tid: number): Promise<void> {
  return amend(server, { withoutThreads: [...(server.status?.view.filter.withoutThreads ?? []), tid] });
}

async function chooseThreadToLeaveOut(server: Server): Promise<void> {
  const { items } = await server.request('heatline/filters', {});
  const choices = items.flatMap(({ label, detail, filter }) =>
    filter.tid === undefined ? [] : [{ label, description: detail, value: filter.tid }],
  );
  const tid = await pick('The thread to leave out', choices);
  if (tid !== undefined) await leaveOutThread(server, tid);
}

function clear(server: Server): Promise<unknown> {
  return server.request('heatline/setView', { filter: {} });
}

async function chooseFilter(server: Server): Promise<void> {
  const { items } = await server.request('heatline/filters', {});
  const anyone: Filter = { pid: undefined, tid: undefined, command: undefined };
  const choices: Choices<() => Promise<unknown>> = [
    { icon: 'clear-all', label: 'No filter', value: () => clear(server) },
    { icon: 'watch', label: 'Time range…', value: () => filterByTime(server) },
    { icon: 'symbol-function', label: 'Stacks through a function…', value: () => filterByName(server) },
    'Processes, threads and commands',
    ...items.map(({ label, detail, filter }) => ({
      icon: 'filter',
      label,
      description: detail,
      value: () => amend(server, { ...anyone, ...filter }),
    })),
  ];
  const apply = await pick('The samples to count', choices);
  await apply?.();
}

export function activateFilters(context: Context): void {
  const { server } = context;
  context.command('filter', () => chooseFilter(server));
  context.command('filterThroughFunction', (row?: Row) => filterThrough(server, subjectOf(row)));
  context.command('leaveOutLine', (row?: Row) => leaveOutLine(server, row));
  context.command('leaveOutThread', () => chooseThreadToLeaveOut(server));
  context.command('clearFilter', () => clear(server));
}
