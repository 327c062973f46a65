import type { Context } from './context';
import { type Choice, pick, pickSeveral } from './picks';
import type { View } from './protocol';
import type { Server } from './server';

const metrics: Choice<View['metric']>[] = [
  { value: 'total', label: 'Total', description: 'the line and all that it calls' },
  { value: 'withInlined', label: 'With inlined', description: 'the line and what was inlined into it' },
  { value: 'self', label: 'Self', description: 'the line alone' },
];

const denominators: Choice<View['relativeTo']>[] = [
  { value: 'profile', label: 'Share of the profile' },
  { value: 'function', label: 'Share of the function' },
];

const comparisons: Choice<View['compareBy']>[] = [
  { value: 'weight', label: 'By weight', description: 'time, or whatever else the event counts' },
  { value: 'share', label: 'By share', description: 'for runs of different lengths' },
];

async function choose<Field extends keyof View>(
  server: Server,
  field: Field,
  prompt: string,
  choices: Choice<View[Field]>[],
): Promise<void> {
  const current = server.status?.view[field];
  const value = await pick(
    prompt,
    choices.map((choice) => ({ ...choice, icon: choice.value === current ? 'check' : 'blank' })),
  );
  if (value !== undefined) await server.request('heatline/setView', { [field]: value });
}

function eventsOf({ status }: Server): Choice<string>[] {
  if (!status?.events.length) throw new Error('No profile is loaded.');
  return status.events.map(({ name, samples, parts }) => ({
    value: name,
    label: name,
    description: `${samples.toLocaleString('en')} samples${parts ? `: ${parts.join(' + ')}` : ''}`,
  }));
}

/** The event that ranks keeps doing so if it stays chosen. */
async function chooseEvents(server: Server): Promise<void> {
  const { event: first = '', moreEvents: others = [] } = server.status?.view ?? {};
  const choices = eventsOf(server).map((choice) => ({ ...choice, picked: [first, ...others].includes(choice.value) }));
  const chosen = await pickSeveral('The events to show side by side', choices);
  const event = chosen.includes(first) ? first : chosen[0];
  if (event !== undefined)
    await server.request('heatline/setView', { event, moreEvents: chosen.filter((name) => name !== event) });
}

/** Registers the commands that change the view. Changes last until the server restarts with the settings. */
export function activateView(context: Context): void {
  const { server } = context;
  const toggle = (field: 'enabled' | 'probes' | 'showStale'): Promise<unknown> =>
    server.request('heatline/setView', { [field]: !server.status?.view[field] });
  context.command('toggle', () => toggle('enabled'));
  context.command('toggleProbes', () => toggle('probes'));
  context.command('toggleStale', () => toggle('showStale'));
  context.command('chooseEvent', () => choose(server, 'event', 'The event to show', eventsOf(server)));
  context.command('chooseEvents', () => chooseEvents(server));
  context.command('chooseMetric', () => choose(server, 'metric', 'What a line counts', metrics));
  context.command('chooseRelativeTo', () => choose(server, 'relativeTo', 'What a share is of', denominators));
  context.command('chooseCompareBy', () => choose(server, 'compareBy', 'How changes are shown', comparisons));
}
