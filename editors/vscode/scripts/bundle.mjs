// Compiles the extension and the flame graph's page, in memory.

import * as fs from 'node:fs';
import * as path from 'node:path';
import { build } from 'esbuild';

const targets = [
  { entryPoints: ['src/extension.ts'], platform: 'node', target: 'node20', external: ['vscode'] },
  { entryPoints: ['webview/flame.ts'], platform: 'browser', target: 'es2022' },
];

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const texts = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  if (texts.length === 0) throw new Error(`${name} has no licence text to ship.`);
  const bodies = texts.map((file) => fs.readFileSync(path.join(folder, file), 'utf8').trim());
  return [`${name} ${version} (${license})`, ...bodies].join('\n\n');
}

/** The notices of exactly those packages that went into the bundles. */
function noticesOf(root, results) {
  const inputs = results.flatMap((result) => Object.keys(result.metafile.inputs));
  const packages = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const notices = [...packages].sort().map((folder) => noticeOf(path.join(root, folder)));
  return ['This extension contains the following packages.', ...notices].join(`\n\n${'-'.repeat(80)}\n\n`) + '\n';
}

/** Returns [path in the extension, contents] pairs. */
export async function bundle(root) {
  const common = { absWorkingDir: root, outdir: 'dist', bundle: true, minify: true, metafile: true, write: false };
  const results = await Promise.all(targets.map((target) => build({ ...common, ...target })));
  const outputs = results.flatMap((result) => result.outputFiles);
  return [
    ...outputs.map((file) => [path.relative(root, file.path), file.contents]),
    ['ThirdPartyNotices.txt', noticesOf(root, results)],
  ];
}
