// Whether the lists and the callers show all code, or only that of the workspace.

import * as vscode from 'vscode';
import { type Context, setCondition } from './context';

const changed = new vscode.EventEmitter<void>();
let everything = false;

export const onScope = changed.event;

export function listsEverything(): boolean {
  return everything;
}

function choose(value: boolean): void {
  everything = value;
  setCondition('everything', value);
  changed.fire();
}

export function activateScope(context: Context): void {
  choose(false);
  context.command('showEverything', () => {
    choose(true);
  });
  context.command('showOwnCode', () => {
    choose(false);
  });
}
