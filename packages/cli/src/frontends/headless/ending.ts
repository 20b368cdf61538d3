import type { AgentEvent } from '@longhaul/core';
import { formatCost, formatDuration, formatTokens, plural } from '../../base/format.js';
import { nameList } from '../../features/checkpoints/wording.js';
import { cachedShare, endingName } from '../wording.js';

const FILES_SHOWN = 12;

/** Why a run ended, and then what it did. */
export function reportOf({ reason, message, report }: AgentEvent<'run.completed'>) {
  const { filesChanged: files, inputTokens, outputTokens, cost } = report;
  const work = [
    plural(report.steps, 'step'),
    plural(report.toolCalls, 'tool call'),
    plural(report.compactions, 'compaction'),
    `${plural(report.loops, 'loop')} caught`,
    formatDuration(report.durationMs),
  ];
  const spent = [
    `${formatTokens(inputTokens)} tokens in${cachedShare(report)}`,
    `${formatTokens(outputTokens)} out`,
    cost === undefined ? 'cost unknown' : formatCost(cost),
  ];
  return {
    heading: `${endingName(reason)}. ${message}`,
    warnings: [
      report.check?.passed === false &&
        reason !== 'idle' &&
        `\`${report.check.command}\` failed when it was last run`,
      report.denied && `${plural(report.denied, 'call')} denied`,
      report.putBack?.length && `Protected, and put back: ${report.putBack.join(', ')}`,
    ].filter((warning) => typeof warning === 'string'),
    details: [
      files.length === 0
        ? 'No files changed'
        : `${plural(files.length, 'file')} changed: ${nameList(files, FILES_SHOWN)}`,
      ...(report.commits ?? []).map(({ id, subject }) => `Commit ${id}: ${subject}`),
      work.join(' · '),
      spent.join(' · '),
    ],
  };
}
