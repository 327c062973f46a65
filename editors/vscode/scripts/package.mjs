// Writes the .vsix: to the path given as an argument, else to build/heatline.vsix.
// If $HEATLINE_BUNDLE names a folder, its files (the server and its notices) go into server/.
//
// A .vsix is a zip with two small manifests. vsce would write the same, but brings 250 packages for publishing.

import * as fs from 'node:fs';
import * as path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { ZipFile } from 'yazl';
import { bundle } from './bundle.mjs';

const root = path.dirname(import.meta.dirname);
const project = path.join(root, '../..');

const contentTypes = {
  '.css': 'text/css',
  '.js': 'application/javascript',
  '.json': 'application/json',
  '.md': 'text/markdown',
  '.svg': 'image/svg+xml',
  '.txt': 'text/plain',
  '.vsixmanifest': 'text/xml',
};

const xml = (text) => text.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);

function typesManifest() {
  const types = Object.entries(contentTypes).map(
    ([end, type]) => `<Default Extension="${end}" ContentType="${type}"/>`,
  );
  return `<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">${types.join('')}</Types>
`;
}

function packageManifest(about, platform) {
  const target = platform ? ` TargetPlatform="${platform}"` : '';
  return `<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="${about.name}" Version="${about.version}" Publisher="${about.publisher}"${target}/>
    <DisplayName>${xml(about.displayName)}</DisplayName>
    <Description xml:space="preserve">${xml(about.description)}</Description>
    <Tags>${xml(about.keywords.join())}</Tags>
    <Categories>${xml(about.categories.join())}</Categories>
    <Properties>
      <Property Id="Microsoft.VisualStudio.Code.Engine" Value="${xml(about.engines.vscode)}"/>
      <Property Id="Microsoft.VisualStudio.Code.ExtensionKind" Value="${about.extensionKind.join()}"/>
    </Properties>
    <License>extension/LICENSE.txt</License>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets>
    <Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/>
    <Asset Type="Microsoft.VisualStudio.Services.Content.Details" Path="extension/README.md" Addressable="true"/>
    <Asset Type="Microsoft.VisualStudio.Services.Content.License" Path="extension/LICENSE.txt" Addressable="true"/>
  </Assets>
</PackageManifest>
`;
}

function checkVersion({ version }) {
  const lists = fs.readFileSync(path.join(project, 'CMakeLists.txt'), 'utf8');
  const expected = /^project\(heatline\s+VERSION\s+([\d.]+)/m.exec(lists)?.[1];
  if (version !== expected) throw new Error(`package.json has version ${version}, but CMakeLists.txt has ${expected}.`);
}

/** Each file keeps its mode, so the server stays executable. */
function addFolder(zip, folder, into) {
  for (const name of fs.readdirSync(folder, { recursive: true }).sort()) {
    const file = path.join(folder, name);
    if (fs.statSync(file).isFile()) zip.addFile(file, `extension/${into}/${name}`);
  }
}

async function writePackage(output, serverFolder) {
  const about = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));
  checkVersion(about);
  if (serverFolder) fs.accessSync(path.join(serverFolder, 'heatline'), fs.constants.X_OK);
  const compiled = await bundle(root);

  const zip = new ZipFile();
  zip.addBuffer(Buffer.from(typesManifest()), '[Content_Types].xml');
  zip.addBuffer(Buffer.from(packageManifest(about, serverFolder && `linux-${process.arch}`)), 'extension.vsixmanifest');
  for (const [name, contents] of compiled) zip.addBuffer(Buffer.from(contents), `extension/${name}`);
  for (const name of ['package.json', 'README.md']) zip.addFile(path.join(root, name), `extension/${name}`);
  zip.addFile(path.join(project, 'LICENSE'), 'extension/LICENSE.txt');
  addFolder(zip, path.join(root, 'media'), 'media');
  if (serverFolder) addFolder(zip, serverFolder, 'server');
  zip.end();

  fs.mkdirSync(path.dirname(output), { recursive: true });
  await pipeline(zip.outputStream, fs.createWriteStream(output));
}

// npm runs scripts in the package's folder, and leaves the caller's in INIT_CWD.
const fromCaller = (name) => name && path.resolve(process.env.INIT_CWD ?? '', name);
const output = fromCaller(process.argv[2]) ?? path.join(project, 'build/heatline.vsix');
try {
  await writePackage(output, fromCaller(process.env.HEATLINE_BUNDLE));
  console.log(`Wrote ${output}`);
} catch (error) {
  console.error(`Cannot package the extension: ${error.message}`);
  process.exitCode = 1;
}
