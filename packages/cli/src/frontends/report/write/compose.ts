import { formatCost, formatDuration, plural } from '../../../base/format.js';
import { code, facts, present, type Section } from '../document.js';
import type { Account } from '../read/account.js';
import type { Changes } from '../read/changes.js';
import { refusals, setbacks, spending } from './course.js';
import { needs } from './needs.js';
import { failingCheck, outcome } from './outcome.js';
import { formatTime } from './words.js';
import { changeList, changeTotals, exchange, planList, taskList } from './work.js';

/** The report, in the order in which it matters. A part with nothing to say is left out. */
export function compose(account: Account, changes: Changes): Section {
  const { id, branch, models, position, runs } = account;
  const { title, tone, blocks } = outcome(account);
  const figures = facts(
    changeTotals(changes),
    changes.commits.length > 0 && plural(changes.commits.length, 'commit'),
    formatDuration(position.at),
    position.cost !== undefined && formatCost(position.cost),
  );
  const origin = facts(
    `Session ${id}`,
    branch && code(branch),
    ...[...models].map(code),
    runs[0] && `began ${formatTime(runs[0].start)}`,
  );
  const sections = present<Section>([
    needs(account, changes),
    failingCheck(account),
    exchange(account),
    taskList(account),
    changeList(account, changes),
    planList(account),
    refusals(account),
    setbacks(account),
    spending(account),
  ]);
  return { title, tone, blocks: [...blocks, figures, origin], sections };
}
