import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import * as path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const repository = path.join(import.meta.dirname, '../../..');
export const extensionFolder = path.join(repository, 'editors/vscode');

/** The tests share the extension's packages. */
export const requirePackage = createRequire(path.join(extensionFolder, 'package.json'));

/** How long anything may take on a busy machine. A passing test waits only for its conditions. */
export const patience = 30_000;

export function findProgram(name) {
  return execFileSync('sh', ['-c', 'command -v "$0"', name], { encoding: 'utf8' }).trim();
}

export function writeJson(file, value) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify(value));
}

export function writeProgram(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text, { mode: 0o755 });
  return file;
}

/** Repeats `check` until it stops throwing, and returns its result. */
export async function eventually(check, timeout = patience) {
  for (const deadline = Date.now() + timeout; ; await sleep(100)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
