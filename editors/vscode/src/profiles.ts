import * as vscode from 'vscode';
import type { Context } from './context';
import { type Choice, pick, pickSeveral } from './picks';
import type { Server } from './server';

/** Lists the profiles that the server found, plus a Browse entry whose value is `null`. */
async function profileChoices(server: Server): Promise<Choice<string | null>[]> {
  const { items } = await server.request('heatline/profiles', {});
  return [
    ...items.map(({ path, label, detail }) => ({ value: path, label, description: detail, icon: 'file-binary' })),
    { value: null, label: 'Browse…', icon: 'folder-opened' },
  ];
}

async function browse(title: string, canSelectMany: boolean): Promise<string[] | undefined> {
  const defaultUri = vscode.workspace.workspaceFolders?.[0]?.uri;
  const files = await vscode.window.showOpenDialog({ title, canSelectMany, defaultUri });
  return files?.map((file) => file.fsPath);
}

export async function askForProfile(server: Server, prompt: string): Promise<string | undefined> {
  const path = await pick(prompt, await profileChoices(server));
  return path === null ? (await browse(prompt, false))?.[0] : path;
}

async function askForProfiles(server: Server): Promise<string[]> {
  const prompt = 'The profiles to show as one';
  const picked = await pickSeveral(prompt, await profileChoices(server));
  const others = picked.includes(null) ? await browse(prompt, true) : [];
  return others ? [...new Set([...picked.filter((path) => path !== null), ...others])] : [];
}

export function activateProfiles(context: Context): void {
  const { server } = context;
  const load = async (paths: string[]): Promise<void> => {
    if (paths.length > 0) await server.request('heatline/load', { paths });
  };
  context.command('chooseProfile', async () => {
    const path = await askForProfile(server, 'The profile to show');
    if (path !== undefined) await load([path]);
  });
  context.command('chooseProfiles', async () => load(await askForProfiles(server)));
  context.command('loadSelected', (_clicked: vscode.Uri, selected: vscode.Uri[]) =>
    load(selected.map((file) => file.fsPath)),
  );
  context.command('clear', () => server.request('heatline/clear', {}));
}
