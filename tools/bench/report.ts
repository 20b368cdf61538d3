import { launchChromium, startStrictServer } from '@longhaul/testkit';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { bash, BIN, median, scratchProject } from '../command.js';
import type { Figure } from './figure.js';
import { costOf } from './process-cost.js';

const [FEW, MANY] = [50, 5000];
const OPENINGS = 5;
const MAX_RATIO = 10;

/** Makes a real session whose steps each print about 4 KB, and writes its page. */
async function writePage(steps: number) {
  const server = await startStrictServer({
    contextWindow: 32_000,
    keepBodies: false,
    script: (_, i) => (i < steps ? bash(`seq ${i}000 ${i}500`) : 'Done.'),
  });
  const project = scratchProject(server.url);
  await costOf([BIN, 'run', 'count on', '--yes', '--max-steps', String(steps + 1)], project);
  await server.close();
  const file = join(project.cwd, 'report.html');
  return { file, ...(await costOf([BIN, 'report', '--html', file], project)) };
}

/** Times a fresh tab until it has drawn the transcript, and then a search for the last output. */
async function browse(file: string, steps: number) {
  const browser = await launchChromium();
  const [opens, searches] = [[], []] as [number[], number[]];
  for (let i = 0; i < OPENINGS; i++) {
    const page = await browser.newPage();
    const began = performance.now();
    await page.goto(pathToFileURL(file).href);
    await page.locator('#rows article').first().waitFor();
    const opened = performance.now();
    await page.fill('#query', `${steps - 1}499`);
    await page.locator('#rows mark').first().waitFor();
    opens.push(opened - began);
    searches.push(performance.now() - opened);
    await page.close();
  }
  await browser.close();
  return { open: median(opens), search: median(searches) };
}

async function measure(steps: number) {
  const { file, wallMs } = await writePage(steps);
  return { write: wallMs, ...(await browse(file, steps)), megabytes: statSync(file).size / 1e6 };
}

export default async function report(): Promise<Figure[]> {
  const [few, many] = [await measure(FEW), await measure(MANY)];
  return (['write', 'open', 'search'] as const).map((action) => ({
    measure: `Time to ${action} the page of ${MANY} steps (${many.megabytes.toFixed(0)} MB)`,
    value: `${many[action].toFixed(0)} ms (${(many[action] / few[action]).toFixed(1)}×)`,
    baseline: `${FEW} steps, ${few[action].toFixed(0)} ms`,
    target: `within ${MAX_RATIO}×`,
    met: many[action] <= MAX_RATIO * few[action],
  }));
}
