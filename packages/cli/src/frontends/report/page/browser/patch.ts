import { element } from './dom.js';

const KINDS: Record<string, string> = { '+': 'added', '-': 'removed', ' ': 'kept', '@': 'hunk' };

/** Gives a patch its colours and its line numbers. Until its file is opened, it is one plain text. */
export function paintPatch(patch: Element): void {
  if (patch.childElementCount > 0) return;
  const rows = element('div', '');
  let [before, after] = [0, 0];
  for (const line of patch.textContent.replace(/\n$/, '').split('\n')) {
    const kind = KINDS[line.charAt(0)] ?? 'note';
    const row = element('div', kind, line);
    if (kind === 'hunk') [before = 0, after = 0] = line.match(/(?<= [-+])\d+/g)?.map(Number) ?? [];
    else if (kind !== 'note') row.dataset.line = String(kind === 'removed' ? before : after);
    if (kind === 'kept' || kind === 'removed') before++;
    if (kind === 'kept' || kind === 'added') after++;
    rows.append(row);
  }
  patch.replaceChildren(rows);
}
