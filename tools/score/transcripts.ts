/** Gives other agents' saved transcripts to the built `longhaul inspect`, and checks what it says. */
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { BIN } from '../command.js';
import { dataFile, finish, verbose } from './shared.js';

/** An entry of index.json. */
interface Sample {
  file: string;
  format: string;
  toolCalls: number;
  userPrompts: number;
  note?: string;
}

/** The formats that have no reader, and the name by which each must be refused. */
const REFUSED: Record<string, string> = {
  'openhands-events': 'OpenHands',
  'gemini-cli': 'Gemini CLI',
};

function inspect({ file }: Sample) {
  const args = [BIN, 'inspect', dataFile(`transcripts/${file}`), '--json'];
  return spawnSync(process.execPath, args, { encoding: 'utf8' });
}

function isRead(sample: Sample): boolean {
  // The index counts a whole tree, and gives the last branch in its note.
  const branch = /branch that ends the file has (\d+) calls and (\d+) prompts/.exec(
    sample.note ?? '',
  );
  const wanted = [sample.format, ...(branch?.slice(1) ?? [sample.toolCalls, sample.userPrompts])];
  const { status, stdout, stderr } = inspect(sample);
  const { format, calls, prompts } = JSON.parse(status === 0 ? stdout : '{}') as Record<
    string,
    unknown
  >;
  const got = [format, calls, prompts];
  if (got.join() !== wanted.join()) verbose(sample.file, 'gave', got, 'for', wanted, stderr);
  return got.join() === wanted.join();
}

function isRefused(sample: Sample): boolean {
  const { status, stderr } = inspect(sample);
  const isNamed = status === 2 && stderr.includes(` ${REFUSED[sample.format]} `);
  if (!isNamed) verbose(sample.file, 'exited', status, stderr);
  return isNamed;
}

const samples = JSON.parse(readFileSync(dataFile('transcripts/index.json'), 'utf8')) as Sample[];
const others = samples.filter(({ format }) => format in REFUSED);
const known = samples.filter((sample) => !others.includes(sample));
const [read, refused] = [known.filter(isRead).length, others.filter(isRefused).length];
finish([
  [
    `read with the right format, calls and prompts ${read}/${known.length} (all)`,
    read === known.length,
  ],
  [`refused by name ${refused}/${others.length} (all)`, refused === others.length],
]);
