// Starting VS Code takes longer than any test, so all share one window and run in this order.

import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { after, before, describe, it } from 'node:test';
import { CodeServer } from './code_server.mjs';
import { Project } from './project.mjs';
import { repository } from './tools.mjs';
import { Workbench } from './workbench.mjs';

import assemblyTests from './assembly.test.mjs';
import countTests from './counts.test.mjs';
import exploreTests from './explore.test.mjs';
import flameTests from './flame.test.mjs';
import pageTests from './page.test.mjs';
import pathTests from './paths.test.mjs';
import problemTests from './problems.test.mjs';
import profileTests from './profiles.test.mjs';
import recordTests from './record.test.mjs';
import runTests from './runs.test.mjs';
import serverTests from './server.test.mjs';
import themeTests from './theme.test.mjs';
import trustTests from './trust.test.mjs';

const areas = [
  countTests,
  trustTests,
  exploreTests,
  assemblyTests,
  flameTests,
  pageTests,
  runTests,
  profileTests,
  problemTests,
  pathTests,
  recordTests,
  serverTests,
  themeTests,
];

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'heatline-vscode-')));
const codeServer = new CodeServer(scratch);
const workbench = new Workbench();

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));
process.on('exit', () => {
  codeServer.stop();
  fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});

const project = new Project(scratch);
let failed = false;

/** After a failure the window is in an unknown state, so later tests would only wait and fail too. */
function test(name, body) {
  it(name, async (context) => {
    if (failed) return context.skip('an earlier test failed');
    try {
      await body(context);
    } catch (error) {
      failed = true;
      await workbench.page.screenshot({ path: path.join(repository, 'build/vscode-failure.png') });
      throw error;
    }
  });
}

describe('VS Code', () => {
  before(async () => {
    await workbench.open(await codeServer.start(), project.folder, project.source);
  });
  after(async () => {
    await workbench.browser?.close();
    codeServer.stop();
  });

  for (const tests of areas) tests({ test, workbench, project, codeServer });
});
