import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Lets the user change a text in their own editor, which needs the process's terminal. */
export async function runEditor(text: string): Promise<string> {
  const editor = process.env.VISUAL || process.env.EDITOR;
  if (!editor) throw new Error('Set EDITOR to the command of your editor, such as nano.');
  const folder = await mkdtemp(join(tmpdir(), 'longhaul-'));
  const file = join(folder, 'message.md');
  try {
    await writeFile(file, text);
    // As for git, the variable is a shell command and may have arguments.
    const child = spawn('sh', ['-c', `${editor} "$1"`, 'sh', file], { stdio: 'inherit' });
    const [code] = (await once(child, 'exit')) as [number | null];
    if (code === 127) throw new Error(`There is no editor named ${editor}.`);
    if (code !== 0) throw new Error(`${editor} failed, so your text is as it was.`);
    const saved = new TextDecoder().decode(await readFile(file));
    return saved.replaceAll('\r\n', '\n').trimEnd();
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
