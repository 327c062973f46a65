import { type Context, setCondition } from './context';
import type { Place } from './protocol';
import { rowOf, RowView } from './rows';
import { cursor, requireCursor, showSource } from './source';
import { inform } from './text';

function activateLists(context: Context): void {
  let everything = false;
  const views = (['hotLines', 'hotFunctions'] as const).map(
    (name) =>
      new RowView(context, name, async () => {
        const { items } = await context.server.request(`heatline/${name}`, { everything });
        return items.map(rowOf);
      }),
  );
  const showEverything = (value: boolean): void => {
    everything = value;
    setCondition('everything', everything);
    for (const view of views) {
      view.tree.description = everything ? 'everything' : 'your code';
      view.refresh();
    }
  };
  showEverything(false);
  context.command('showEverything', () => {
    showEverything(true);
  });
  context.command('showOwnCode', () => {
    showEverything(false);
  });
  context.command('showSource', (place: Place) => showSource(place, { preserveFocus: true }));
}

function activateSteps(context: Context): void {
  const { server } = context;
  const step = async (backwards: boolean): Promise<void> => {
    const item = await server.request('heatline/nextHotLine', { ...cursor(), backwards });
    if (item) await showSource(item);
    else inform('There are no hot lines in this workspace.');
  };
  context.command('nextHotLine', () => step(false));
  context.command('previousHotLine', () => step(true));
  context.command('followHottestPath', async () => {
    const item = await server.request('heatline/hottestCallee', requireCursor());
    if (!item) inform('The path ends here: no samples lie in calls from this line.');
    else if (item.uri === undefined) inform(`The path leads to code without source: ${item.label} ${item.detail}`);
    else await showSource(item);
  });
}

/** The hot lines and functions as lists, and stepping through them in the editor. */
export function activateHot(context: Context): void {
  activateLists(context);
  activateSteps(context);
}
