import * as vscode from 'vscode';
import type { Context } from './context';
import type { Assembly } from './protocol';
import { wasSuperseded } from './server';
import { messageOf } from './text';

/** The name of the documents' language, and of their URI scheme. */
export const assemblyLanguage = 'heatline-assembly';

function noticeOf(text: string): Assembly {
  return { copies: [], rows: [{ text: `# ${text}`, places: [] }], places: [], folds: [], hottest: 0 };
}

/** The open assembly documents. Each is asked for again when the profile, the view or a source changes. */
export class AssemblyDocuments {
  /** By the id of the copy, which is the query of its URI. */
  private readonly shown = new Map<string, Assembly>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly revised = new vscode.EventEmitter<void>();
  readonly onRevised = this.revised.event;
  /** How many edits have been made to sources, in all and when each answer was asked for. */
  private edits = 0;
  private readonly editsBefore = new WeakMap<Assembly, number>();

  constructor(private readonly context: Context) {
    context.own(
      vscode.workspace.registerTextDocumentContentProvider(assemblyLanguage, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: (uri) => this.textOf(uri),
      }),
    );
    context.own(context.server.onOutdated(() => Promise.all(this.documents().map(({ uri }) => this.refresh(uri)))));
    context.own(
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document.uri.scheme === 'file' && contentChanges.length > 0) this.edits++;
        if (document.uri.scheme === assemblyLanguage) this.revised.fire();
      }),
    );
    context.own(
      vscode.workspace.onDidCloseTextDocument(
        ({ uri }) => uri.scheme === assemblyLanguage && this.shown.delete(uri.query),
      ),
    );
  }

  of({ uri }: vscode.TextDocument): Assembly | undefined {
    return uri.scheme === assemblyLanguage ? this.shown.get(uri.query) : undefined;
  }

  /** Whether its source lines are those of today's text. */
  isCurrent(assembly: Assembly): boolean {
    return this.editsBefore.get(assembly) === this.edits;
  }

  open(assembly: Assembly): Thenable<vscode.TextDocument> {
    const { copy = '', text = '' } = assembly.copies[0] ?? {};
    const path = `/${text.replaceAll('/', '∕')}.${assemblyLanguage}`;
    const uri = vscode.Uri.from({ scheme: assemblyLanguage, path, query: copy });
    this.keep(uri, assembly, this.edits);
    return vscode.workspace.openTextDocument(uri);
  }

  private documents(): vscode.TextDocument[] {
    return vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === assemblyLanguage);
  }

  private keep(uri: vscode.Uri, assembly: Assembly, edits: number): void {
    this.shown.set(uri.query, assembly);
    this.editsBefore.set(assembly, edits);
    this.changed.fire(uri);
    this.revised.fire();
  }

  private async refresh(uri: vscode.Uri): Promise<void> {
    const edits = this.edits;
    try {
      this.keep(uri, await this.context.server.request('heatline/assembly', { copy: uri.query }), edits);
    } catch (error) {
      if (!wasSuperseded(error)) this.keep(uri, noticeOf(messageOf(error)), edits);
    }
  }

  private async textOf(uri: vscode.Uri): Promise<string> {
    // VS Code restores a tab after a restart.
    if (!this.shown.has(uri.query)) await this.refresh(uri);
    return (
      this.shown
        .get(uri.query)
        ?.rows.map(({ text }) => text)
        .join('\n') ?? ''
    );
  }
}
