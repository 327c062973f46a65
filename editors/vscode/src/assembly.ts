import * as vscode from 'vscode';
import { activateAssemblyCursor } from './assembly_cursor';
import { assemblyLanguage, AssemblyDocuments } from './assembly_documents';
import type { Context } from './context';
import { createTints } from './heat';
import { pick } from './picks';
import type { Assembly, Subject } from './protocol';
import type { Row } from './rows';
import type { Server } from './server';
import { subjectOf } from './source';

async function chooseAssembly(server: Server, subject: Subject): Promise<Assembly | undefined> {
  const hottest = await server.request('heatline/assembly', subject);
  if (hottest.copies.length === 1) return hottest;
  const copy = await pick(
    'This code is in several functions',
    hottest.copies.map(({ copy, label, detail }) => ({ value: copy, label, description: detail })),
  );
  if (copy === undefined) return undefined;
  return copy === hottest.copies[0]?.copy ? hottest : server.request('heatline/assembly', { copy });
}

async function showBesideSource(documents: AssemblyDocuments, assembly: Assembly): Promise<void> {
  const other = vscode.window.visibleTextEditors.find(({ document }) => documents.of(document));
  const editor = await vscode.window.showTextDocument(await documents.open(assembly), {
    viewColumn: other?.viewColumn ?? vscode.ViewColumn.Beside,
    selection: new vscode.Range(assembly.hottest, 0, assembly.hottest, 0),
  });
  if (assembly.folds.length > 0) await vscode.commands.executeCommand('editor.foldAllMarkerRegions');
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenter);
}

function activateNavigation(context: Context, documents: AssemblyDocuments): void {
  context.own(
    vscode.languages.registerFoldingRangeProvider(assemblyLanguage, {
      onDidChangeFoldingRanges: documents.onRevised,
      provideFoldingRanges: (document) =>
        documents
          .of(document)
          ?.folds.map(({ first, last }) => new vscode.FoldingRange(first, last, vscode.FoldingRangeKind.Region)),
    }),
  );
  context.own(
    vscode.languages.registerDefinitionProvider(assemblyLanguage, {
      provideDefinition(document, { line }) {
        const assembly = documents.of(document);
        const row = assembly?.rows[line];
        if (row?.jump !== undefined) return new vscode.Location(document.uri, new vscode.Position(row.jump, 0));
        const place = assembly?.places[row?.places[0] ?? -1];
        return place && new vscode.Location(vscode.Uri.parse(place.uri), new vscode.Position(place.line, 0));
      },
    }),
  );
}

function activateTints(context: Context, documents: AssemblyDocuments): void {
  const tints = createTints(context);
  const paint = (): void => {
    for (const editor of vscode.window.visibleTextEditors) {
      const rows = documents.of(editor.document)?.rows;
      if (!rows) continue;
      for (const { tint, mark } of tints) {
        const lines = rows.flatMap(({ heat }, line) => (`heat${heat ?? 0}` === tint ? [line] : []));
        editor.setDecorations(
          mark,
          lines.map((line) => new vscode.Range(line, 0, line, 0)),
        );
      }
    }
  };
  context.own(vscode.window.onDidChangeVisibleTextEditors(paint));
  context.own(documents.onRevised(paint));
}

/** Show Assembly: a function's instructions as a read-only document beside its source. */
export function activateAssembly(context: Context): void {
  const documents = new AssemblyDocuments(context);
  activateNavigation(context, documents);
  activateTints(context, documents);
  activateAssemblyCursor(context, documents);
  context.command('showAssembly', async (row?: Row) => {
    const assembly = await chooseAssembly(context.server, subjectOf(row));
    if (assembly) await showBesideSource(documents, assembly);
  });
}
