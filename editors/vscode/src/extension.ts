import type * as vscode from 'vscode';
import { activateAddress } from './address';
import { activateAssembly } from './assembly';
import { activateCalls } from './calls';
import { activateCompare } from './compare';
import { Context } from './context';
import { activateExplain } from './explain';
import { activateFilters } from './filters';
import { activateFlame } from './flame';
import { activateHeat } from './heat';
import { activateHot } from './hot';
import { activateLifecycle } from './lifecycle';
import { activateMenu } from './menu';
import { activatePage } from './page';
import { activateProbes } from './probes';
import { activateProfiles } from './profiles';
import { activateRecord } from './record';
import { Server } from './server';
import { activateStale } from './stale';
import { activateStatus } from './status';
import { activateView } from './view';

let server: Server | undefined;

export function activate(extension: vscode.ExtensionContext): void {
  server = new Server(extension.extensionPath);
  const context = new Context(extension, server);
  activateAddress(context);
  activateAssembly(context);
  activateCalls(context);
  activateCompare(context);
  activateExplain(context);
  activateFilters(context);
  activateFlame(context);
  activateHeat(context);
  activateHot(context);
  activateMenu(context);
  activatePage(context);
  activateProbes(context);
  activateProfiles(context);
  activateRecord(context);
  activateStale(context);
  activateStatus(context);
  activateView(context);
  activateLifecycle(context);
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
