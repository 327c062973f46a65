import * as vscode from 'vscode';
import { type Context, setCondition } from './context';
import type { Item, Subject } from './protocol';
import { Row, rowOf, RowView } from './rows';
import { listsEverything, onScope } from './scope';
import { subjectOf } from './source';
import { plain } from './text';

type Direction = 'callers' | 'callees';

interface Question {
  direction: Direction;
  subject: Subject;
}

const looks = {
  callers: { title: 'Callers', icon: 'call-incoming' },
  callees: { title: 'Callees', icon: 'call-outgoing' },
};

function notesOn({ inlined, recursive, via, restored, count }: Item): string[] {
  const isRestored = restored !== undefined && restored.samples * 2 > count.samples;
  const notes = [via && `via ${via}`, inlined && 'inlined', recursive && 'recursion', isRestored && 'restored'];
  return notes.filter((note) => typeof note === 'string');
}

function rowOfCallingLine(item: Item): Row {
  const row = rowOf(item);
  row.iconPath = new vscode.ThemeIcon('debug-stackframe-dot');
  return row;
}

function rowsOfWakers(wakers: Item[]): Row[] {
  const row = new Row('Woken by', vscode.TreeItemCollapsibleState.Expanded);
  row.iconPath = new vscode.ThemeIcon('bell');
  row.children = () => wakers.map(rowOfCallingLine);
  return wakers.length > 0 ? [row] : [];
}

/** The tree of callers or callees. It is not a call hierarchy provider, because that would displace clangd's. */
class CallTree {
  question: Question | undefined;
  private readonly view: RowView;

  constructor(private readonly context: Context) {
    this.view = new RowView(context, 'calls', async () => (this.question ? this.rowsBelow(this.question, []) : []));
    context.own(onScope(this.view.refresh.bind(this.view)));
    context.own(vscode.workspace.onDidChangeTextDocument(this.followEdit.bind(this)));
  }

  async show(question: Question): Promise<void> {
    this.question = question;
    setCondition('calls', question.direction);
    this.view.tree.title = looks[question.direction].title;
    this.view.refresh();
    await vscode.commands.executeCommand('heatline.calls.focus', { preserveFocus: true });
  }

  private async rowsBelow(question: Question, path: string[]): Promise<Row[]> {
    const { direction, subject } = question;
    const ownCode = !listsEverything();
    const {
      title,
      items,
      wakers = [],
    } = await this.context.server.request(`heatline/${direction}`, { ...subject, path, ownCode });
    if (path.length === 0)
      this.view.tree.message = plain(items.length + wakers.length > 0 ? title : `${title}: none were recorded.`);
    return [...rowsOfWakers(wakers), ...items.map((item) => this.rowOfCall(question, path, item))];
  }

  private rowOfCall(question: Question, path: string[], item: Item): Row {
    const { lines = [] } = item;
    const row = rowOf(item, notesOn(item));
    // The caller's share must not stand beside just one of its lines.
    if (lines.length > 0) {
      row.label = item.label;
      row.description = [`${lines.length} line${lines.length === 1 ? '' : 's'}`, ...notesOn(item)].join(' · ');
    }
    row.iconPath = new vscode.ThemeIcon(
      item.recursive ? 'sync' : item.inlined ? 'fold' : looks[question.direction].icon,
    );
    const id = item.function;
    if (id !== undefined) {
      row.collapsibleState = vscode.TreeItemCollapsibleState.Collapsed;
      row.children = async () => [...lines.map(rowOfCallingLine), ...(await this.rowsBelow(question, [...path, id]))];
    }
    return row;
  }

  /** Keeps the query's position on its line during edits, since each expansion and reload repeats the query. */
  private followEdit({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const subject = this.question?.subject;
    if (!subject || !('position' in subject) || subject.textDocument.uri !== document.uri.toString()) return;
    const { position } = subject;
    for (const { range, text } of contentChanges) {
      if (range.end.isAfter(new vscode.Position(position.line, position.character))) continue;
      position.line += text.split('\n').length - 1 - (range.end.line - range.start.line);
    }
  }
}

export function activateCalls(context: Context): void {
  const tree = new CallTree(context);
  context.command('showCallers', (row?: Row) => tree.show({ direction: 'callers', subject: subjectOf(row) }));
  context.command('showCallees', (row?: Row) => tree.show({ direction: 'callees', subject: subjectOf(row) }));
  context.command('reverseCalls', async () => {
    if (!tree.question) return;
    const { direction, subject } = tree.question;
    await tree.show({ direction: direction === 'callers' ? 'callees' : 'callers', subject });
  });
}
