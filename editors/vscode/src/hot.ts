import type { Context } from './context';
import type { Place } from './protocol';
import { rowOf, RowView } from './rows';
import { activateScope, listsEverything, onScope } from './scope';
import { cursor, requireCursor, showSource } from './source';
import { inform, plain } from './text';

function activateLists(context: Context): void {
  for (const name of ['hotLines', 'hotFunctions', 'hotLoops'] as const) {
    const view: RowView = new RowView(context, name, async () => {
      const { title, items } = await context.server.request(`heatline/${name}`, { everything: listsEverything() });
      view.tree.description = title;
      const worst = context.server.status?.problems[0];
      if (name === 'hotLines' && worst?.severity === 'error')
        view.tree.message = plain(`${worst.cause} ${worst.remedy}`);
      return items.map((item) => rowOf(item));
    });
    context.own(onScope(view.refresh.bind(view)));
  }
  activateScope(context);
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
    if (item?.recursive)
      inform(`Recursion: this call enters ${item.text} again. Its innermost call spends its time here.`);
  });
}

/** The hot lines, functions and loops as lists, and stepping through them in the editor. */
export function activateHot(context: Context): void {
  activateLists(context);
  activateSteps(context);
}
