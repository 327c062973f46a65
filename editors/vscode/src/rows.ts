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

export function rowOf(item: Item): Row {
  const row = new Row(item.label);
  row.item = item;
  row.description = item.inlined ? `inlined, ${item.detail}` : item.detail;
  row.tooltip = `${item.label}\n${row.description}`;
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
