import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { countContent } from '../../src/count/content.js';
import { imageSize } from '../../src/count/image-size.js';

const be16 = (n) => [n >> 8, n & 0xff];
const le = (n, bytes) => Array.from({ length: bytes }, (_, at) => (n >> (8 * at)) & 0xff);
const riff = 'RIFF\0\0\0\0WEBP';

const HEADERS = {
  png: (w, h) => ['\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0', be16(w), '\0\0', be16(h)],
  gif: (w, h) => ['GIF89a', le(w, 2), le(h, 2)],
  jpeg: (w, h) => [
    '\xff\xd8\xff\xe1',
    be16(60_002),
    'x'.repeat(60_000),
    '\xff\xc4\0\x02\xff\xff\xc2\0\x11\x08',
    be16(h),
    be16(w),
  ],
  'lossy webp': (w, h) => [riff, 'VP8 \x20\0\0\0\0\0\0\x9d\x01\x2a', le(w, 2), le(h, 2)],
  'lossless webp': (w, h) => [riff, 'VP8L\x20\0\0\0\x2f', le((w - 1) | ((h - 1) << 14), 4)],
  'extended webp': (w, h) => [riff, 'VP8X\x0a\0\0\0\0\0\0\0', le(w - 1, 3), le(h - 1, 3)],
};

function dataUrl(header, padding = 40) {
  const bytes = [
    ...header.map((part) => Buffer.from(part, 'latin1')),
    Buffer.alloc(padding, 'pixels'),
  ];
  return `data:image/any;base64,${Buffer.concat(bytes).toString('base64')}`;
}
const image = (url, detail) => [{ type: 'image_url', image_url: { url, detail } }];

test.each(Object.keys(HEADERS))('reads the size of a %s', (format) => {
  expect(imageSize(dataUrl(HEADERS[format](1280, 720)))).toEqual({ width: 1280, height: 720 });
});

test('a damaged header never throws', () => {
  const start = fc.constantFrom('\x89PNG', 'GIF8', '\xff\xd8\xff', `${riff}VP8X`, `${riff}VP8L`);
  const property = fc.property(
    start,
    fc.uint8Array({ maxLength: 60, size: 'max' }),
    (magic, rest) =>
      ['gpt-4o', 'o4-mini'].every(
        (model) => countContent(image(dataUrl([magic, rest], 0)), model) > 0,
      ),
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  ['gpt-4o', 1024, 1024, 'high', 765],
  ['gpt-4o', 2048, 4096, 'auto', 1105],
  ['gpt-4o', 128, 64, undefined, 255],
  ['gpt-4o', 4096, 8192, 'low', 85],
  ['gpt-4o-mini', 128, 64, 'high', 8500],
  ['gpt-4.1-mini', 1800, 2400, 'high', Math.ceil(1452 * 1.62)],
  ['gpt-5-mini', 1024, 1024, 'high', 1229],
])('%s counts %d × %d at detail %s as %d', (model, width, height, detail, tokens) => {
  expect(countContent(image(dataUrl(HEADERS.png(width, height)), detail), model)).toBe(tokens);
});

test('three megabytes of image count by their pixels', () => {
  expect(countContent(image(dataUrl(HEADERS.png(1024, 1024), 3e6)), 'gpt-4o')).toBe(765);
});

test('an image behind a link counts as the dearest there is', () => {
  expect(countContent(image('https://example.com/cat.png'), 'gpt-4o')).toBe(1445);
});

test('audio, files and unknown parts are estimated, and their data is not tokenised', () => {
  const data = Buffer.alloc(300_000, 'bytes').toString('base64');
  const parts = [
    { type: 'input_audio', input_audio: { data, format: 'mp3' } },
    { type: 'file', file: { file_data: `data:application/pdf;base64,${data}` } },
    { type: 'image', source: { type: 'base64', data } },
  ];
  for (const part of parts) {
    expect(countContent([part], 'gpt-4o')).toBeGreaterThan(100);
    expect(countContent([part], 'gpt-4o')).toBeLessThan(10_000);
  }
});
