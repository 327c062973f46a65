import * as vscode from 'vscode';
import * as lsp from 'vscode-languageclient/node';
import { checkProtocol, createClient } from './client';
import { locateServer } from './locate';
import type { Annotations, Probes, Requests, Status } from './protocol';
import { serverSettings } from './settings';
import { messageOf } from './text';

const typingPauseMilliseconds = 400;

/** The connection to the server. It outlives restarts, so each feature subscribes once. */
export class Server {
  /** Absent while no server runs. */
  status: Status | undefined;
  /** Why no server runs, for the user. */
  failure: string | undefined;
  readonly log = vscode.window.createOutputChannel('Heatline', { log: true });

  private client: lsp.LanguageClient | undefined;
  /** Serializes starts and stops. Requests wait for this promise. */
  private settled = Promise.resolve();
  private typingPause: NodeJS.Timeout | undefined;

  private readonly statusChanged = new vscode.EventEmitter<void>();
  private readonly outdated = new vscode.EventEmitter<void>();
  private readonly failed = new vscode.EventEmitter<string>();
  private readonly annotated = new vscode.EventEmitter<Annotations>();
  private readonly probed = new vscode.EventEmitter<Probes>();

  readonly onStatus = this.statusChanged.event;
  /** Fires when earlier results are outdated: the profile or view changed, or an edit moved lines. */
  readonly onOutdated = this.outdated.event;
  readonly onFailure = this.failed.event;
  readonly onAnnotations = this.annotated.event;
  readonly onProbes = this.probed.event;

  constructor(private readonly extensionPath: string) {}

  get hasProfile(): boolean {
    return (this.status?.events.length ?? 0) > 0;
  }

  async request<Method extends keyof Requests>(
    method: Method,
    parameters: Requests[Method][0],
  ): Promise<Requests[Method][1]> {
    await this.settled;
    if (!this.client) throw new Error(this.failure ?? 'The heatline server is not running.');
    return this.client.sendRequest(method, parameters);
  }

  async sendSettings(): Promise<void> {
    await this.settled;
    const settings = { heatline: serverSettings() };
    await this.client?.sendNotification(lsp.DidChangeConfigurationNotification.type, { settings });
  }

  noteEdit(): void {
    clearTimeout(this.typingPause);
    this.typingPause = setTimeout(() => {
      this.outdated.fire();
    }, typingPauseMilliseconds);
  }

  restart(): Promise<void> {
    return (this.settled = this.stop().then(() => this.connect()));
  }

  stop(): Promise<void> {
    return (this.settled = this.settled.then(() => this.disconnect()));
  }

  private async connect(): Promise<void> {
    this.failure = undefined;
    try {
      const program = locateServer(this.extensionPath);
      const client = createClient(program, this.log, () => {
        if (this.status) this.fail('The heatline server stopped unexpectedly.');
      });
      client.onNotification('heatline/status', (status: Status) => {
        if (this.client === client) this.setStatus(status);
      });
      client.onNotification('heatline/publishAnnotations', (annotations: Annotations) => {
        if (this.client === client) this.annotated.fire(annotations);
      });
      client.onNotification('heatline/publishProbes', (probes: Probes) => {
        if (this.client === client) this.probed.fire(probes);
      });
      this.client = client;
      await client.start().catch((error: unknown) => {
        throw new Error(`${program} did not start as a heatline server: ${messageOf(error)}`);
      });
      checkProtocol(client, program);
    } catch (error) {
      await this.disconnect();
      this.fail(messageOf(error));
    }
  }

  private async disconnect(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    this.setStatus(undefined);
    if (!client?.isRunning()) return;
    await client.dispose().catch((error: unknown) => {
      this.log.warn(messageOf(error));
    });
  }

  private fail(reason: string): void {
    this.client = undefined;
    this.failure = reason;
    this.setStatus(undefined);
    this.failed.fire(reason);
  }

  private setStatus(status: Status | undefined): void {
    const revised = status?.revision !== this.status?.revision;
    this.status = status;
    this.statusChanged.fire();
    if (revised) this.outdated.fire();
  }
}

/** Whether a request ended because a newer one took its place, which is not worth a message. */
export function wasSuperseded(error: unknown): boolean {
  return error instanceof lsp.ResponseError && error.code === lsp.LSPErrorCodes.RequestCancelled;
}
