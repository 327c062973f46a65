// A private code-server with the packaged extension and clangd.

import { execFileSync, spawn } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { eventually, extensionFolder, findProgram, patience, requirePackage, writeJson } from './tools.mjs';

const userSettings = {
  'chat.disableAIFeatures': true,
  'editor.accessibilitySupport': 'off',
  'editor.cursorBlinking': 'solid',
  'editor.minimap.enabled': false,
  'editor.quickSuggestions': { other: 'off' },
  'editor.scrollBeyondLastLine': false,
  'editor.stickyScroll.enabled': false,
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'files.autoSave': 'off',
  'git.enabled': false,
  'remote.autoForwardPorts': false,
  'security.workspace.trust.banner': 'never',
  'security.workspace.trust.startupPrompt': 'never',
  'telemetry.telemetryLevel': 'off',
  'terminal.integrated.gpuAcceleration': 'off',
  // The address names a file to open, which would otherwise replace the tabs after a reload.
  'window.restoreWindows': 'preserve',
  'workbench.reduceMotion': 'on',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
};

const clangdClient = `
  const { LanguageClient } = require('vscode-languageclient/node');
  const server = { command: 'clangd-19', args: ['--background-index=false', '--log=error'] };
  exports.activate = () => new LanguageClient('clangd', server, { documentSelector: ['cpp'] }).start();`;

/** clangd's own extension is only in the marketplace; this one starts the same server through the same library. */
function addClangd(extensions) {
  const folder = path.join(extensions, 'tests.clangd-1.0.0');
  const about = { name: 'clangd', publisher: 'tests', version: '1.0.0', engines: { vscode: '^1.91.0' } };
  writeJson(path.join(folder, 'package.json'), {
    ...about,
    main: 'main.js',
    activationEvents: ['onLanguage:cpp'],
    capabilities: { untrustedWorkspaces: { supported: true } },
  });
  requirePackage('esbuild').buildSync({
    stdin: { contents: clangdClient, resolveDir: extensionFolder },
    outfile: path.join(folder, 'main.js'),
    bundle: true,
    platform: 'node',
    external: ['vscode'],
  });
}

/** Packages the extension with the server inside, as it is released. */
function packageExtension(scratch) {
  const bundle = path.join(scratch, 'bundle');
  fs.cpSync(process.env.HEATLINE, path.join(bundle, 'heatline'), { dereference: true });
  const vsix = path.join(scratch, 'heatline.vsix');
  const env = { ...process.env, HEATLINE_BUNDLE: bundle };
  execFileSync(process.execPath, [path.join(extensionFolder, 'scripts/package.mjs'), vsix], { env });
  return vsix;
}

export class CodeServer {
  constructor(scratch) {
    this.scratch = scratch;
    this.data = path.join(scratch, 'data');
    this.extensions = path.join(scratch, 'extensions');
    this.folderOnPath = path.join(scratch, 'bin');
  }

  removeBundledServer() {
    const installed = fs.readdirSync(this.extensions).find((name) => name.startsWith('heatline.'));
    fs.rmSync(path.join(this.extensions, installed, 'server/heatline'));
  }

  /** Settings of machine scope, such as the server's path, count only in this file. */
  setMachineSettings(settings) {
    writeJson(path.join(this.data, 'Machine/settings.json'), settings);
  }

  /** Returns the address that it listens on. */
  async start() {
    const home = path.join(this.scratch, 'home');
    fs.mkdirSync(home);
    // Extensions get their PATH from a login shell.
    fs.writeFileSync(path.join(home, '.profile'), `PATH='${this.folderOnPath}':$PATH\n`);
    writeJson(path.join(this.data, 'User/settings.json'), userSettings);
    this.setMachineSettings({});
    addClangd(this.extensions);

    // conda-forge's wrapper runs the first node on PATH, and needs the newer one that is installed beside it.
    const PATH = [path.dirname(findProgram('code-server')), process.env.PATH].join(path.delimiter);
    const env = { PATH, HOME: home, SHELL: '/bin/sh', EXTENSIONS_GALLERY: '{}' };
    const folders = ['--user-data-dir', this.data, '--extensions-dir', this.extensions];
    execFileSync('code-server', [...folders, '--install-extension', packageExtension(this.scratch)], { env });

    const without = ['telemetry', 'update-check', 'getting-started-override', 'proxy'];
    const flags = ['--bind-addr', '127.0.0.1:0', '--auth', 'none', ...without.map((name) => `--disable-${name}`)];
    // In a process group of its own, since its children outlive it.
    this.process = spawn('code-server', [...folders, ...flags], { env, detached: true });
    let log = '';
    for (const stream of [this.process.stdout, this.process.stderr]) stream.on('data', (text) => (log += text));
    return eventually(() => {
      const address = /HTTP server listening on http:\/\/([\d.:]+)/.exec(log)?.[1];
      if (!address) throw new Error(`code-server did not start:\n${log}`);
      return address;
    }, 3 * patience);
  }

  stop() {
    if (this.process?.exitCode === null) process.kill(-this.process.pid, 'SIGKILL');
    this.process = undefined;
  }
}
