import type { AgentEvent } from '@longhaul/core';
import { callArguments, evidenceLines, textArgument } from '../log/call-text.js';
import { diffRows } from '../text/diff-rows.js';
import { parseDiff } from '../text/diff.js';
import { highlight } from '../text/highlight.js';
import { hang, indent, muted, span, type Line } from '../text/line.js';
import { theme } from '../text/theme.js';
import { wrap, wrapCode } from '../text/wrap.js';

export type Request = AgentEvent<'permission.requested'>;

/** Why a question is asked, and all of what a yes would let run. Nothing is cut. */
export function requestRows(request: Request, width: number): Line[] {
  const { reason, evidence, diff, uncheckedDeny } = request;
  // A diff says what the long arguments of a file tool would.
  const shown = callArguments(request.args).filter(([name]) => !diff || name === 'path');
  const call = shown.flatMap(([name, text]) =>
    name === 'command'
      ? hang(muted('$ '), wrapCode(highlight(text, 'bash'), width - 2))
      : wrapCode([muted(`${name}: `), span(text, theme.strong)], width),
  );
  return [
    ...wrap([span(reason)], width),
    ...(uncheckedDeny
      ? wrap([span(`It may break the deny rule ${uncheckedDeny}.`, theme.danger)], width)
      : []),
    ...(call.length > 0 || diff ? [[]] : []),
    ...call,
    ...(evidence.length > 0 ? [[], [muted('What the guard saw')]] : []),
    ...indent(
      muted('│ '),
      evidenceLines(evidence).flatMap((line) => wrap(line, width - 2)),
    ),
    ...(diff ? diffRows(parseDiff(diff), width, textArgument(request.args, 'path')) : []),
  ];
}

/** What the two "always" answers would remember, one rule to a row. */
export function patternRows(patterns: string[], width: number): Line[] {
  const label = muted('Always remembers ');
  const rules = (room: number) => patterns.flatMap((rule) => wrap([span(rule, theme.teal)], room));
  return hang(label, rules(width - label.text.length));
}
