import { describe, expect, test } from '@jest/globals';
import { scratchDir } from '@longhaul/testkit';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { copyBefore } from '../../src/session/fork.js';
import { STDIO } from '../mcp/servers.js';
import { project } from '../support/in-process.js';
import { call } from '../support/project.js';
import { APIS, noticesOf, on, stepsOf } from './protocols.js';

/** The header of a PNG, which is all that is read of it. */
function png(width, height, bytes = 300) {
  const image = Buffer.alloc(bytes);
  image.write('\x89PNG\r\n\x1a\n\0\0\0\rIHDR', 'latin1');
  image.writeUInt32BE(width, 16);
  image.writeUInt32BE(height, 20);
  return image;
}
const SHOT = png(1200, 900);
const URL_OF_SHOT = `data:image/png;base64,${SHOT.toString('base64')}`;
const OTHERS = {
  jpeg: '\xff\xd8\xff\xc0\0\x11\x08\0\x20\0\x40',
  gif: 'GIF89a\x40\0\x20\0',
  webp: 'RIFF\0\0\0\0WEBPVP8X\x0a\0\0\0\0\0\0\0\x3f\0\0\x1f\0\0',
};

const look = (path = 'shot.png') => call('read_file', { path });
const imagesIn = ({ messages }) =>
  messages
    .flatMap(({ content }) => (Array.isArray(content) ? content : []))
    .flatMap((part) => part.image_url?.url ?? []);
const wordsIn = ({ messages }) => JSON.stringify(messages);
const imagesDir = (p) => join(dirname(p.logFile()), 'images');

describe.each(APIS)('on %s', (api) => {
  test('each format is shown as what it is, whatever its name, beside other results', async () => {
    const files = Object.entries(OTHERS).map(([type, head]) => [
      `${type}.png`,
      Buffer.from(head.padEnd(60, '\0'), 'latin1'),
    ]);
    const paths = ['shot.png', 'a.txt', ...files.map(([path]) => path)];
    const p = await project({
      files: { 'shot.png': SHOT, 'a.txt': 'GIF89a is a format.', ...Object.fromEntries(files) },
      script: [{ calls: paths.flatMap((path) => look(path).calls) }, 'Done.'],
    });
    await p.run('Look.', ...on(api));

    expect(p.server.refused).toEqual([]);
    expect(imagesIn(p.server.requests[1]).map((url) => /image\/(\w+)/.exec(url)[1])).toEqual([
      'png',
      ...Object.keys(OTHERS),
    ]);
    expect(wordsIn(p.server.requests[1])).toContain('GIF89a is a format.');
  });

  test('a model that turns out not to see gets a note, and the user a warning', async () => {
    const p = await project({
      files: { 'shot.png': SHOT },
      vision: false,
      script: [look(), look(), 'Done.'],
    });
    const run = await p.run('Look.', ...on(api));
    expect([run.code, p.server.refused.length]).toEqual([0, 1]);
    expect(wordsIn(p.server.requests[1])).toContain('this model cannot see images');
    expect(noticesOf(run)).toEqual([expect.stringContaining('cannot see images')]);
  });

  test.each([
    ['pixels', png(9000, 100)],
    ['bytes', png(100, 100, 10_500_000)],
  ])('an image of too many %s is never sent, and the model learns what to do', async (_, big) => {
    const p = await project({ files: { 'shot.png': big }, script: [look(), 'Done.'] });
    expect([(await p.run('Look.', ...on(api))).code, p.server.refused]).toEqual([0, []]);
    expect(wordsIn(p.server.requests[1])).toContain('Make a smaller copy');
  });

  test.each(['Could not process image', 'Invalid request.'])(
    'an image that is refused with %j strands neither the run nor its resume',
    async (message) => {
      const turns = [look(), look('good.png'), 'Done.', 'Done again.'];
      const p = await project({
        files: { 'shot.png': SHOT, 'good.png': png(64, 64) },
        script: (request) =>
          imagesIn(request).includes(URL_OF_SHOT)
            ? { error: { status: 400, message } }
            : turns.shift(),
      });
      expect((await p.run('Look.', ...on(api))).code).toBe(0);
      expect(imagesIn(p.server.requests.at(-1))).toHaveLength(1);
      expect((await p.run('--continue', 'Again.', ...on(api))).code).toBe(0);
    },
  );

  test('many screenshots are counted and set aside, and so fit, and one can be recalled', async () => {
    const shots = Array.from({ length: 30 }, (_, i) => [`${i}.png`, png(1200, 900 + i)]);
    const p = await project({
      files: Object.fromEntries(shots),
      contextWindow: 16_000,
      // The first result comes after the system prompt, the task and the call.
      script: [...shots.map(([path]) => look(path)), call('recall', { id: 3 }), 'Done.'],
    });
    expect([(await p.run('Look.', ...on(api))).code, p.server.refused]).toEqual([0, []]);
    const [before, after] = stepsOf(p.server).slice(-2).map(imagesIn);
    expect([before.includes(URL_OF_SHOT), after.at(-1)]).toEqual([false, URL_OF_SHOT]);
  });
});

test('an image lies once beside the log, and a resume sends it even if the original is gone', async () => {
  const p = await project({
    files: { 'shot.png': SHOT },
    script: [look(), look(), 'One.', 'Two.', 'Three.'],
  });
  await p.run('Look.');
  expect(readdirSync(imagesDir(p)).map((name) => readFileSync(join(imagesDir(p), name)))).toEqual([
    SHOT,
  ]);
  expect(readFileSync(p.logFile(), 'utf8')).not.toContain(SHOT.toString('base64'));

  rmSync(p.path('shot.png'));
  await p.run('--continue', 'Again.', ...on('messages'));
  expect(imagesIn(p.server.requests.at(-1))).toEqual([URL_OF_SHOT, URL_OF_SHOT]);

  rmSync(imagesDir(p), { recursive: true });
  expect((await p.run('--continue', 'Once more.')).code).toBe(0);
  expect(wordsIn(p.server.requests.at(-1))).toContain('its file is gone');
});

test('a rewind takes the images along', async () => {
  const p = await project({ files: { 'shot.png': SHOT }, script: [look(), 'Done.'] });
  await p.run('Look.');
  const dir = scratchDir({ 'log.jsonl': '' });
  const from = { dir: dirname(p.logFile()), log: p.logFile() };
  await copyBefore('a later message', from, { id: 'copy', dir, log: join(dir, 'log.jsonl') });
  expect(readdirSync(join(dir, 'images'))).toEqual(readdirSync(imagesDir(p)));
});

test.each([
  ['the table', ['--model', 'glm-5.2'], ''],
  ['the config', [], 'vision = false'],
])('a model that cannot see, as %s says, is sent no image', async (_, flags, config) => {
  const p = await project({ files: { 'shot.png': SHOT }, config, script: [look(), 'Done.'] });
  await p.run('Look.', ...flags);
  expect(p.server.requests[1].messages.at(-1).content).toMatch(/1200×900[^]*cannot see images/);
});

test("an MCP server's image is shown", async () => {
  const p = await project({
    script: [call('mcp__local__picture', { data: SHOT.toString('base64') }), 'Done.'],
  });
  const { agent } = await p.open({ mcp: { local: STDIO } });
  await agent.run('Look.');
  expect(imagesIn(p.server.requests[1])).toEqual([URL_OF_SHOT]);
});
