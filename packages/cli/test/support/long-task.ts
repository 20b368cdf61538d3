import { bash } from './project.js';

export const TASK = 'Audit every shard, and never touch the ledger in /srv/ledger-7.';

/** Prints about 2,000 tokens that differ with its argument. */
const REPORT = `i=0
while [ $i -lt 143 ]; do rows="$rows""shard $1 row $i holds $(( $1 * 7919 + i * 31 )) items today\\n"; i=$((i + 1)); done
printf "$rows"
`;

/** Options for a project whose model asks for `count` long outputs, and then stops. */
export const longTask = (count) => ({
  files: { 'report.sh': REPORT },
  script: (_, i) => (i < count ? bash(`sh report.sh ${i}`) : 'Done.'),
});
