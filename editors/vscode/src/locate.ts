import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { userSetting } from './settings';

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Relative entries of PATH are skipped: they would lead into the workspace. */
function onPath(name: string): string[] {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  return folders.filter((folder) => path.isAbsolute(folder)).map((folder) => path.join(folder, name));
}

function meaningsOf(setting: string): string[] {
  if (setting.startsWith('~/')) return [path.join(os.homedir(), setting.slice(2))];
  if (path.isAbsolute(setting)) return [setting];
  if (!setting.includes('/')) return onPath(setting);
  throw new Error(`The setting heatline.serverPath must be an absolute path, not ${setting}.`);
}

/** The server's absolute path. Throws a message for the user if there is none. */
export function locateServer(extensionPath: string): string {
  const setting = userSetting('serverPath');
  if (typeof setting === 'string' && setting !== '') {
    const named = meaningsOf(setting).find(isProgram);
    if (named) return named;
    throw new Error(`The heatline server was not found at ${setting}. Correct the setting heatline.serverPath.`);
  }
  const found = [path.join(extensionPath, 'server', 'heatline'), ...onPath('heatline')].find(isProgram);
  if (found) return found;
  throw new Error('The heatline server was not found on PATH. Install it, or name it in heatline.serverPath.');
}
