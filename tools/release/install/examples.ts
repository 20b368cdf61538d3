import { startStrictServer } from '@longhaul/testkit';
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join, relative } from 'node:path';
import ts from 'typescript';
import { packageNamed, PACKAGES, ROOT } from '../packages.js';
import { run, USER_ENV } from '../run.js';
import { asTested, projectWith } from './consumer.js';
import { runInTerminal } from './terminal.js';

/** Every `js` block of every README runs as written, with only what it imports installed. */
export async function checkExamples(): Promise<string> {
  const server = await startStrictServer({ script: () => 'Done.' });
  const env = {
    ...USER_ENV,
    OPENAI_BASE_URL: server.url,
    OPENAI_API_KEY: 'example-key',
    ANTHROPIC_BASE_URL: server.origin,
    ANTHROPIC_API_KEY: 'example-key',
  };
  const projects = new Map<string, string>();
  let count = 0;
  try {
    for (const { name, folder } of [...PACKAGES, { name: 'root', folder: ROOT }]) {
      const examples = examplesIn(join(folder, 'README.md'));
      assert(examples.length > 0 || ['cli', 'root'].includes(name), `${name} has no example`);
      for (const { code, place } of examples) {
        const specs = installSpecs(code);
        const project = projects.get(specs.join()) ?? (await projectWith(...specs));
        projects.set(specs.join(), project);
        await runExample(code, project, env).catch((error: Error) => {
          throw new Error(`The example at ${place} fails: ${error.message}`);
        });
        assert.deepEqual({ [place]: server.refused }, { [place]: [] });
        count++;
      }
    }
  } finally {
    await server.close();
  }
  return `${count} ran`;
}

function examplesIn(readme: string): { code: string; place: string }[] {
  const text = readFileSync(readme, 'utf8');
  return [...text.matchAll(/^```js\n(.*?)^```$/gms)].map(({ 1: code = '', index }) => ({
    code,
    place: `${relative(ROOT, readme)}:${text.slice(0, index).split('\n').length}`,
  }));
}

/** The packages that code imports: ours as tarballs, with their siblings, and others as tested. */
function installSpecs(code: string): string[] {
  const names = ts
    .preProcessFile(code)
    .importedFiles.filter(({ fileName }) => !isBuiltin(fileName))
    .map(({ fileName }) => fileName.split('/', fileName.startsWith('@') ? 2 : 1).join('/'));
  return [...new Set(names.flatMap(specsOf))].sort();
}

function specsOf(name: string): string[] {
  if (!name.startsWith('@longhaul/')) return [asTested(name)];
  const { tarball, manifest } = packageNamed(name.slice('@longhaul/'.length));
  const siblings = Object.keys(manifest.dependencies ?? {}).filter((other) =>
    other.startsWith('@longhaul/'),
  );
  return [tarball, ...siblings.flatMap(specsOf)];
}

async function runExample(code: string, cwd: string, env: NodeJS.ProcessEnv): Promise<void> {
  writeFileSync(join(cwd, 'example.js'), code);
  if (!code.includes('@longhaul/tui')) {
    await run([process.execPath, 'example.js'], cwd, env);
    return;
  }
  await runInTerminal([process.execPath, 'example.js'], { cwd, env });
}
