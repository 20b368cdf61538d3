import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * The licence texts of the libraries in a bundle, which their terms ask to be passed on.
 * @param {string[]} inputs the paths of the bundle's source files
 */
export function licenceNotices(inputs) {
  const folders = inputs.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  const notices = [...new Set([...new Set(folders)].map(noticeOf))].sort();
  const preface = 'The longhaul command includes these libraries, each under its own licence.';
  return `${[preface, ...notices].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}

/** @param {string} folder */
function noticeOf(folder) {
  /** @param {string} file */
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, license } = JSON.parse(read('package.json'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  if (files.length === 0) throw new Error(`${name} has no licence file, so it cannot be bundled.`);
  return [`${name} ${version} (${license})`, ...files.map(read)].join('\n\n');
}
