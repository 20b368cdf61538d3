import { createHash, randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { copyFile, mkdir, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { statusOf } from '../bounds.js';

/** Copies what is new in one store of Git LFS to another, if its content is what its name says. */
export async function takeLargeFiles(from: string, to: string): Promise<void> {
  for (const file of await readdir(from, { recursive: true, withFileTypes: true })) {
    const { name, parentPath } = file;
    const folder = join(to, 'objects', name.slice(0, 2), name.slice(2, 4));
    if (!file.isFile() || !/^[\da-f]{64}$/.test(name) || statusOf(join(folder, name))) continue;
    // It is the copy that is checked, since a command can still change the original.
    const copy = join(to, 'tmp', randomUUID());
    await Promise.all([folder, join(to, 'tmp')].map((path) => mkdir(path, { recursive: true })));
    await copyFile(join(parentPath, name), copy);
    const hash = createHash('sha256');
    for await (const chunk of createReadStream(copy)) hash.update(chunk as Buffer);
    await (hash.digest('hex') === name ? rename(copy, join(folder, name)) : rm(copy));
  }
}
