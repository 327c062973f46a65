import * as path from 'node:path';
import * as vscode from 'vscode';
import type { Context } from './context';
import type { Item } from './protocol';
import { wasSuperseded } from './server';
import { messageOf, plain } from './text';

/** A row of the side view. Its label, description and tooltip are strings, which VS Code shows as they are. */
export class Row extends vscode.TreeItem {
  item?: Item;
  children?: () => Row[] | Promise<Row[]>;
}

/** How many letters of `file:line` fit after the figure in a side view of the default width. */
const placeWidth = 22;

function shortPlaceOf(uri: string, line: number | undefined): string {
  const name = path.posix.basename(vscode.Uri.parse(uri).path);
  const end = line === undefined ? ' (changed)' : `:${line + 1}`;
  const room = placeWidth - end.length;
  if (name.length <= room) return name + end;
  const kept = Math.floor(room / 2);
  return `${name.slice(0, room - kept - 1)}…${name.slice(-kept)}${end}`;
}

/** VS Code cuts a row at its end, so the place comes before the code or name, which can be of any length. */
export function rowOf(item: Item, notes: string[] = []): Row {
  const { uri, line, figure, text, label, detail, note } = item;
  const row = new Row(uri === undefined ? label : `${figure}  ${shortPlaceOf(uri, line)}`);
  row.item = item;
  row.description = [note, uri === undefined ? detail : text, ...notes].filter(Boolean).join(' · ');
  row.tooltip = [label, detail, ...notes].filter(Boolean).join('\n');
  row.contextValue = item.function === undefined ? undefined : 'function';
  row.command = { title: 'Go to Source', command: 'heatline.showSource', arguments: [item] };
  return row;
}

/** One list or tree of the side view. VS Code asks for its rows only while it is visible. */
export class RowView implements vscode.TreeDataProvider<Row> {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly tree: vscode.TreeView<Row>;

  constructor(
    private readonly context: Context,
    name: string,
    private readonly topRows: () => Promise<Row[]>,
  ) {
    this.tree = context.own(vscode.window.createTreeView(`heatline.${name}`, { treeDataProvider: this }));
    context.own(context.server.onOutdated(this.refresh.bind(this)));
  }

  refresh(): void {
    this.changed.fire(undefined);
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  async getChildren(row?: Row): Promise<Row[]> {
    if (!row) this.tree.message = undefined;
    if (!this.context.server.hasProfile) return [];
    try {
      return await (row ? (row.children?.() ?? []) : this.topRows());
    } catch (error) {
      if (!wasSuperseded(error)) this.tree.message = plain(messageOf(error));
      return [];
    }
  }
}
