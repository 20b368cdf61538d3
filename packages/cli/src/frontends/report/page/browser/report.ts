// The script of a report's page. All but the transcript can be read without it.

import type { Entry } from '../entry.js';
import { byId } from './dom.js';
import { paintPatch } from './patch.js';
import { Viewer } from './viewer.js';

const lines = byId('entries').textContent.split('\n').filter(Boolean);
const viewer = new Viewer(lines.map((line) => JSON.parse(line) as Entry));

function follow(address: string | null | undefined): void {
  const step = /^#step-(\d+)$/.exec(address ?? '')?.[1];
  if (step) viewer.goTo(Number(step));
}

follow(location.hash);
addEventListener('hashchange', () => follow(location.hash));
// A link to the step that is already in the address changes no hash.
addEventListener('click', ({ target }) => {
  const address = (target as Element).closest('a')?.getAttribute('href');
  if (address === location.hash) follow(address);
});

for (const patch of document.querySelectorAll('.patch')) {
  patch.parentElement?.addEventListener('toggle', () => paintPatch(patch));
}
