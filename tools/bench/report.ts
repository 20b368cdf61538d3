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
  const markdown = await costOf([BIN, 'report'], project);
  const html = await costOf([BIN, 'report', '--html', file], project);
  return { file, markdownMs: markdown.cpuMs, htmlMs: html.cpuMs };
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

export default async function report(): Promise<Figure[]> {
  const few = await browse((await writePage(FEW)).file, FEW);
  const { file, markdownMs, htmlMs } = await writePage(MANY);
  const many = await browse(file, MANY);
  const page = `the page of ${MANY} steps (${(statSync(file).size / 1e6).toFixed(0)} MB)`;
  const figure = (measure: string, ms: number, of: string, baseMs: number, most: number) => ({
    measure,
    value: `${ms.toFixed(0)} ms (${(ms / baseMs).toFixed(1)}×)`,
    baseline: `${of}, ${baseMs.toFixed(0)} ms`,
    target: `within ${most}×`,
    met: ms <= most * baseMs,
  });
  return [
    // The Markdown reads the log once, and the page of a long session three times.
    figure(`CPU to write ${page}`, htmlMs, 'its Markdown', markdownMs, 4),
    figure(`Time to open ${page}`, many.open, `${FEW} steps`, few.open, MAX_RATIO),
    figure(`Time to search ${page}`, many.search, `${FEW} steps`, few.search, MAX_RATIO),
  ];
}
