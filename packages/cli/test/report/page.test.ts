import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { findChromium, launchChromium } from '@longhaul/testkit';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { project } from '../support/in-process.js';
import { bash, call } from '../support/project.js';
import { checklist, worker } from '../unattended/list-worker.js';
import { logOf, MARKUP, storeLog } from './support.js';

/** A session of so many steps, each with a call that prints `outputOf` its step. */
const longLog = (steps, outputOf) =>
  logOf(
    Array.from({ length: steps }, (_, i) => {
      const [step, ofCall] = [i + 1, { callId: 'a', tool: 'bash' }];
      const type = step % 1000 === 0 ? 'tool.failed' : 'tool.completed';
      return [
        { type: 'step.started', step },
        { type: 'context.pressure', step, tokens: 100 * (step % 300), contextWindow: 32_000 },
        { type: 'tool.started', ...ofCall, args: { command: `make part-${step}` } },
        { type, ...ofCall, summary: '1 line', output: outputOf(step), durationMs: 5 },
      ];
    }).flat(),
  );

async function writePage(p, options = {}) {
  const file = join(p.home, 'report.html');
  const result = await p.start(['report', p.ids()[0], '--html', file], options).exited;
  expect(result).toMatchObject({ code: 0, stdout: '', stderr: `Wrote ${file}\n` });
  return file;
}

test('the page of a log larger than the heap is private, of bounded size, and says what it cut', async () => {
  const p = await project();
  storeLog(
    p,
    longLog(2500, (step) => `first ${'and more '.repeat(step === 7 ? 1 : 4000)}last`),
  );

  const file = await writePage(p, { env: { NODE_OPTIONS: '--max-old-space-size=48' } });

  const html = readFileSync(file, 'utf8');
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(html.length).toBeLessThan(20e6);
  expect(html).toContain('have lost their middle');
  expect(html).toContain('"first and more last"');
  expect(html.match(/characters left out\]\\n[^"]*last"/g)).toHaveLength(2499);
});

test('"-" is standard output, and a file that cannot be written is named', async () => {
  const p = await project();
  storeLog(p, readFileSync(new URL('../session/stored/version-1.jsonl', import.meta.url)));

  expect((await p.longhaul('report', 'aec2', '--html', '-')).stdout).toMatch(
    /^<!doctype html>[^]*Count the crates in the café[^]*<\/html>\n$/,
  );
  expect(await p.longhaul('report', 'aec2', '--html', 'no/such.html')).toMatchObject({
    code: 2,
    stderr: 'Cannot write no/such.html: no such file or folder.\n',
  });
});

if (!findChromium()) {
  if (process.env.LONGHAUL_REQUIRE_CHROMIUM) throw new Error('chromium is not on PATH.');
  process.stderr.write("Not run: the report's page in a browser, as chromium is not on PATH.\n");
}

(findChromium() ? describe : describe.skip)('in Chromium', () => {
  let browser;
  beforeAll(async () => (browser = await launchChromium()));
  afterAll(() => browser?.close());

  /** Opens the project's page. `troubles` gathers its errors, and its requests for anything else. */
  async function open(p, options = {}) {
    const url = pathToFileURL(await writePage(p)).href;
    const page = await browser.newPage(options);
    const troubles = [];
    page.on('pageerror', (error) => troubles.push(error.message));
    page.on('console', (message) => troubles.push(message.text()));
    page.on('request', (request) => request.url() === url || troubles.push(request.url()));
    await page.goto(url);
    return { page, troubles, texts: (selector) => page.locator(selector).allTextContents() };
  }

  async function sessionOfMarkup() {
    const p = await project({
      files: { 'old.txt': 'one\ntwo\nthree\n' },
      script: [
        call('update_plan', { plan: [{ step: MARKUP, status: 'completed' }] }),
        { reasoning: MARKUP, ...call('write_file', { path: '<img src=x>', content: MARKUP }) },
        bash(
          `cat '<img src=x>'; echo ${'wide'.repeat(100)}; printf 'one\\n2\\nthree\\n' > old.txt`,
        ),
        call('<b>', { '<i>': MARKUP }),
        MARKUP,
      ],
    });
    await p.run(MARKUP, '--until', `true '"><b>'`);
    return p;
  }

  test('all recorded text stays text, even with no content policy, and nothing is loaded', async () => {
    const { page, troubles, texts } = await open(await sessionOfMarkup(), { bypassCSP: true });

    await page.fill('#query', '<');
    for (const summary of await page.locator('summary').all()) await summary.click();

    expect(await page.title()).toBe(`Done, and true '"><b>' passes · Longhaul`);
    expect(await page.locator('img, i, h1 b, a:not([href^="#"])').count()).toBe(0);
    expect(await page.locator('script').count()).toBe(2);
    for (const place of [
      '#asked pre',
      '#plan',
      '.patch',
      '.user pre',
      '.reasoning pre',
      '.call pre',
    ]) {
      expect((await texts(place)).join()).toContain('</script></pre><script>document.title');
    }
    expect(await page.textContent('main')).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);
    expect(troubles).toEqual([]);
  });

  test("it fits a phone, follows the system's colours, and numbers a patch's lines", async () => {
    const viewport = { width: 360, height: 700 };
    const { page, troubles } = await open(await sessionOfMarkup(), { viewport });
    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');

    for (const summary of await page.locator('summary').all()) await summary.click();

    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
    expect(await page.locator('.patch .removed').getAttribute('data-line')).toBe('2');
    expect(await page.locator('.patch .kept').last().getAttribute('data-line')).toBe('3');
    expect(await background()).toBe('rgb(255, 255, 255)');
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await background()).toBe('rgb(20, 23, 28)');
    expect(troubles).toEqual([]);
  });

  test('a task that was rolled back shows its attempt, which is not among the changes', async () => {
    const plan = checklist('echo kept > a', 'echo tried > b; false');
    const p = await project({ files: { 'PLAN.md': plan }, script: worker });
    await p.run('--tasks', 'PLAN.md');
    const { page, texts } = await open(p);

    expect(await texts('.card .patch')).toEqual(
      ['kept', 'tried'].map((it) => `@@ -0,0 +1 @@\n+${it}\n`),
    );
    expect(await texts('#changes .file code')).toEqual(['PLAN.md', 'a']);
    await page.locator('.bar.bad').dispatchEvent('click');
    expect(await texts('.task.chosen b')).toEqual(['Task 2']);
  });

  test('of 5,000 steps it draws a few, and finds, filters and jumps to any', async () => {
    const p = await project();
    storeLog(
      p,
      longLog(5000, (step) => (step === 4321 ? 'before\nthe Needle (a+b) is here\nafter' : 'hay')),
    );
    const { page, troubles, texts } = await open(p);
    expect(await page.locator('*').count()).toBeLessThan(2000);

    await page.fill('#query', 'needle (a+b)');
    expect(await texts('#found')).toEqual(['1 of 5,000 entries']);
    expect(await texts('.hit, mark')).toEqual(['the Needle (a+b) is here', 'Needle (a+b)']);

    await page.click('#rows .step');
    expect(await texts('.chosen .title')).toEqual(['make part-4321']);
    await page.click('#earlier');
    await page.click('#later');
    expect(await texts('#rows .step')).toEqual(
      Array.from({ length: 300 }, (_, i) => `${4216 + i}`),
    );

    await page.click('#end');
    expect((await texts('#rows .step')).at(-1)).toBe('5000');
    await page.selectOption('#filter', 'failures');
    expect(await texts('#rows .step')).toEqual(['1000', '2000', '3000', '4000', '5000']);

    await page.locator('.curve').first().click();
    const step = Number(await page.textContent('.chosen .step'));
    expect(Math.abs(step - 2500)).toBeLessThan(100);
    expect(troubles).toEqual([]);
  });
});
