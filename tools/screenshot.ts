// Makes docs/demo.svg from the last screen of a real run of the built `longhaul demo`.
import { PseudoTerminal, scratchDir } from '@longhaul/testkit';
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { BIN } from './command.js';
import { toSvg } from './screen-svg.js';

const PICTURE = fileURLToPath(new URL('../docs/demo.svg', import.meta.url));

const TITLE =
  'The dashboard after longhaul demo: a plan is followed, a loop caught and a bug fixed';
const SIZE = { columns: 100, rows: 45 };

const env = { PATH: process.env.PATH, HOME: scratchDir(), COLORTERM: 'truecolor' };
const demo = new PseudoTerminal(process.execPath, [BIN, 'demo'], { ...SIZE, env });
try {
  await demo.shows(/■ Done[^]*● Idle/);
  writeFileSync(PICTURE, toSvg(demo, TITLE));
  console.log(`Wrote ${PICTURE}`);
} finally {
  await demo.kill('SIGTERM');
}
