import * as vscode from 'vscode';
import * as lsp from 'vscode-languageclient/node';
import { protocolNumber } from './protocol';
import { serverSettings } from './settings';
import { inform, plain } from './text';

const drawsForItself: lsp.StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { heatline: true };
  },
  initialize: () => undefined,
  getState: () => ({ kind: 'static' }),
  clear: () => undefined,
};

const middleware: lsp.Middleware = {
  workspace: {
    configuration: ({ items }) => items.map((item) => (item.section === 'heatline' ? serverSettings() : null)),
  },
  handleWorkDoneProgress(token, progress, next) {
    if (progress.message) progress.message = plain(progress.message);
    if (progress.kind === 'begin') progress.title = plain(progress.title);
    next(token, progress);
  },
};

/** Creates a client without starting it. `onLost` is called if the server exits unexpectedly. */
export function createClient(program: string, log: vscode.LogOutputChannel, onLost: () => void): lsp.LanguageClient {
  const client = new lsp.LanguageClient(
    'heatline',
    'Heatline',
    { command: program, args: ['serve'] },
    {
      // Debug information may name a file in any language, and C++'s own headers have no extension.
      documentSelector: [{ scheme: 'file' }],
      initializationOptions: serverSettings,
      initializationFailedHandler: () => false,
      outputChannel: log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      middleware,
      errorHandler: {
        error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
        closed() {
          onLost();
          return { action: lsp.CloseAction.DoNotRestart, handled: true };
        },
      },
    },
  );
  client.registerFeature(drawsForItself);
  // The library's own handler would let a name in the message become a link.
  client.onNotification(lsp.ShowMessageNotification.type, ({ message }) => {
    inform(message);
  });
  return client;
}

/** Throws a message for the user unless the started server speaks the extension's protocol. */
export function checkProtocol(client: lsp.LanguageClient, program: string): void {
  const result = client.initializeResult;
  const experimental = result?.capabilities.experimental as { heatline?: { protocol?: number } } | undefined;
  const spoken = experimental?.heatline?.protocol;
  if (spoken === protocolNumber) return;
  if (spoken === undefined) throw new Error(`${program} is not a heatline server.`);
  throw new Error(
    `The heatline server ${program} (version ${result?.serverInfo?.version ?? 'unknown'}) speaks protocol ` +
      `${spoken}, and this extension speaks ${protocolNumber}. Install the same release of both.`,
  );
}
