// Images lie beside the log, which only names them. So it stays small, and each is stored once.
import type { ImageFacts } from '@longhaul/core';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ContentPart } from '../base/messages.js';

export function writeImage(sessionDir: string, id: string, data: Buffer): void {
  const file = join(sessionDir, 'images', id);
  mkdirSync(join(sessionDir, 'images'), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.part`, data, { mode: 0o600 });
  renameSync(`${file}.part`, file);
}

/** Its file is read on first use, as most of a long history is never sent again. If that is gone, its URL is empty. */
export function imagePart(sessionDir: string, facts: ImageFacts): ContentPart {
  let url: string | undefined;
  const read = () => {
    try {
      return `data:${facts.mediaType};base64,${readFileSync(join(sessionDir, 'images', facts.id), 'base64')}`;
    } catch {
      return '';
    }
  };
  return {
    type: 'image_url',
    image_url: {
      get url() {
        return (url ??= read());
      },
    },
    facts,
  };
}
