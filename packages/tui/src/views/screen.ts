import type { DialogQueue } from '../dialogs/dialog-queue.js';
import type { Composer } from '../input/composer.js';
import type { Session } from '../session.js';
import type { Store } from '../store.js';
import { clamp } from '../text/format.js';
import {
  faultRows,
  fill,
  hintLine,
  lastRows,
  rule,
  stack,
  withSides,
  type Hint,
} from '../text/layout.js';
import { gap, muted, span, spread, type Frame, type Line, type Size } from '../text/line.js';
import { theme } from '../text/theme.js';
import { wrap } from '../text/wrap.js';
import { agendaRows } from './agenda.js';
import type { RunList } from './run-list.js';
import { hintRow, phaseRule, settingsRule, usageRow } from './status-bar.js';
import type { Tabs } from './tabs.js';

/** All that a frame is drawn from. */
export interface Scene {
  session: Session;
  tabs: Tabs;
  composer: Composer;
  dialogs: DialogQueue;
  runList: RunList;
  store: Store;
}

const MIN_SIZE = { width: 30, height: 12 };
/** The tabs, and a blank row. */
export const PAGE_TOP = 2;
const QUEUE_ROWS = 3;
const SUGGESTION_ROWS = 8;
/** The agenda's share of the page, which at rest is for the answer, and the least page that has one. */
const AGENDA = { atWork: 1 / 4, atRest: 1 / 10, fromHeight: 10 };

/** The whole screen. It never throws. */
export function screenFrame(scene: Scene, size: Size, now: number): Frame {
  if (size.width < MIN_SIZE.width || size.height < MIN_SIZE.height) {
    const needed = `${MIN_SIZE.width}×${MIN_SIZE.height}`;
    return { rows: wrap([muted(`The window is too small: ${needed} is the least.`)], size.width) };
  }
  try {
    const inner = { ...size, width: size.width - 2 };
    const frame = scene.runList.isShown
      ? runListFrame(scene, inner)
      : sessionFrame(scene, inner, now);
    return withSides(frame, [gap(1)], inner.width);
  } catch (error) {
    return { rows: faultRows('the screen (Ctrl+C twice quits)', error, size.width) };
  }
}

/** The lower parts take the rows that they need, and the page has the rest. */
function sessionFrame(scene: Scene, size: Size, now: number): Frame {
  const { session, tabs, dialogs } = scene;
  const { width } = size;
  const status = [
    usageRow(session.state, width),
    statusMessage(scene) ?? hintRow(session.state, hintsFor(scene), width),
  ];
  const room = size.height - PAGE_TOP - status.length;
  const above = [
    ...queueRows(session, width),
    session.state.session.id || !dialogs.current ? phaseRule(session, width, now) : [],
  ];
  const dialogHeight = Math.max(room - above.length, Math.min(room, 9));
  const controls = dialogs.current?.frame({ width, height: dialogHeight });
  const placeholder = session.state.running ? 'Steer the next step' : 'Describe a task';
  const lower = lastRows(
    controls
      ? stack(above, controls)
      : inputFrame(
          scene,
          { width, height: room },
          above,
          placeholder,
          settingsRule(session, width),
        ),
    room + 1,
  );
  const left = size.height - lower.rows.length - status.length;
  const whole = left - PAGE_TOP - 1;
  const share = session.state.running ? AGENDA.atWork : AGENDA.atRest;
  const agenda =
    tabs.current === 'Activity' && whole >= AGENDA.fromHeight
      ? agendaRows(session.facts, { width, height: Math.floor(whole * share) })
      : [];
  const height = whole - agenda.length;
  const page = height > 0 ? fill(tabs.page(session, { width, height }, now), height) : [];
  const upper = [tabs.header(session, width), [], ...page, scrollNote(scene, width), ...agenda];
  return stack(fill(upper, left), lower, status);
}

function runListFrame(scene: Scene, { width, height }: Size): Frame {
  const { runList, dialogs } = scene;
  const room = { width, height: height - PAGE_TOP - 1 };
  const edge = rule([], [], width);
  const placeholder = `Write to ${runList.marked ? `“${runList.marked.name}”` : 'all runs'}`;
  const lower = lastRows(
    dialogs.current?.frame(room) ?? inputFrame(scene, room, [edge], placeholder, edge),
    room.height,
  );
  const left = height - lower.rows.length - 1;
  const header = spread([span(' Runs ', theme.selected)], [muted(runList.summary)], width);
  const upper = [header, [], ...runList.rows({ width, height: left - PAGE_TOP })];
  return stack(fill(upper, left), lower, [
    statusMessage(scene) ?? hintLine(hintsFor(scene), width),
  ]);
}

function inputFrame(
  { composer }: Scene,
  { width, height }: Size,
  above: Line[],
  placeholder: string,
  below: Line,
): Frame {
  const editor = composer.frame(
    { width, height: Math.max(1, Math.floor(height / 3)) },
    placeholder,
  );
  const spare = height - editor.rows.length - above.length - 1;
  const suggestions = composer.suggestionRows({ width, height: clamp(spare, 1, SUGGESTION_ROWS) });
  return stack(suggestions, above, editor, [below]);
}

function statusMessage({ store }: Scene): Line | undefined {
  const message = store.statusMessage.get();
  return message ? [span(message, theme.warning)] : undefined;
}

function queueRows({ facts }: Session, width: number): Line[] {
  const messages = facts.queued;
  const shown = messages.slice(messages.length > QUEUE_ROWS ? 1 - QUEUE_ROWS : 0);
  const own = messages.findLast(({ source }) => source === 'direct');
  const rows = shown.map((message) => {
    const from = message.source === 'direct' ? 'queued ' : `queued (${message.source}) `;
    const hint = message === own ? [span('↑'), muted(' take back')] : [];
    return spread([span(`┆ ${from}`, theme.warning), span(message.text)], hint, width);
  });
  const earlier = messages.length - shown.length;
  return earlier > 0 ? [[span(`┆ ${earlier} more queued`, theme.warning)], ...rows] : rows;
}

function scrollNote({ session, tabs, composer }: Scene, width: number): Line {
  if (tabs.current !== 'Activity' || session.view.following) return [];
  const key = composer.editor.isEmpty ? 'End' : 'Ctrl+End';
  return spread([], [span('↓ more below', theme.accent), muted(` · ${key} to follow`)], width);
}

const GENERAL = { '^O': 'expand', tab: 'next tab', '/help': 'keys' };

/** The keys that matter most just now, first to last. */
function hintsFor(scene: Scene): readonly Hint[] {
  const hints = scene.dialogs.current?.hints ?? Object.entries(inputHints(scene));
  const returns = scene.runList.exists;
  return hints.map(([key, action]) => [
    key,
    returns && action === 'interrupt' ? 'all runs' : action,
  ]);
}

function inputHints({ session, tabs, composer, runList }: Scene): Record<string, string> {
  const { running, phase } = session.state;
  const { pausing, queued } = session.facts;
  const { isEmpty } = composer.editor;
  if (composer.isSuggesting) return { tab: 'complete', '↑↓': 'choose', esc: 'close' };
  if (runList.isShown) {
    const pause = runList.addressed.every((run) => run.phase === 'paused') ? 'resume' : 'pause';
    const enter = isEmpty ? runList.marked && 'open' : 'send';
    return { '↑↓': 'choose', ...(enter && { enter }), '^P': pause, '^C^C': 'quit' };
  }
  if (tabs.current === 'Changes')
    return { esc: 'back', '↑↓': 'file', 'PgUp PgDn': 'scroll', tab: 'next tab' };
  if (tabs.current !== 'Activity') return { esc: 'back', tab: 'next tab', '↑↓': 'scroll' };
  if (phase === 'paused') return { '^P': 'resume', esc: 'interrupt', ...GENERAL };
  if (running) return { esc: 'interrupt', '^P': pausing ? 'cancel' : 'pause', ...GENERAL };
  if (!isEmpty) return { enter: 'send', '^J': 'new line', '^G': 'editor', '^C': 'clear' };
  if (queued.some(({ source }) => source === 'direct'))
    return { enter: 'send what is queued', ...GENERAL };
  return { ...(runList.exists && { esc: 'all runs' }), ...GENERAL, '^C^C': 'quit' };
}
