import type { DialogQueue } from '../dialogs/dialog-queue.js';
import type { Composer } from '../input/composer.js';
import type { Session } from '../session.js';
import type { Store } from '../store.js';
import { clamp } from '../text/format.js';
import { gap, muted, span, spread, type Frame, type Line, type Size } from '../text/line.js';
import { theme } from '../text/theme.js';
import { wrap } from '../text/wrap.js';
import { faultRows, fill, rule, stack, withSides, type Hint } from '../widgets/layout.js';
import { hintRow, phaseRule, usageRow } from './status-bar.js';
import type { Tabs } from './tabs.js';

/** All that a frame is drawn from. */
export interface Scene {
  session: Session;
  tabs: Tabs;
  composer: Composer;
  dialogs: DialogQueue;
  store: Store;
}

const MIN_SIZE = { width: 30, height: 12 };
/** The tabs, and a blank row. */
export const PAGE_TOP = 2;
const QUEUE_ROWS = 3;
const SUGGESTION_ROWS = 8;

/** The whole screen. It never throws. */
export function screenFrame(scene: Scene, size: Size, now: number): Frame {
  if (size.width < MIN_SIZE.width || size.height < MIN_SIZE.height) {
    const needed = `${MIN_SIZE.width}×${MIN_SIZE.height}`;
    return { rows: wrap([muted(`The window is too small: ${needed} is the least.`)], size.width) };
  }
  try {
    return compose(scene, size, now);
  } catch (error) {
    return { rows: faultRows('the screen (Ctrl+C twice quits)', error, size.width) };
  }
}

/** The lower parts take the rows that they need, and the page has the rest. */
function compose(scene: Scene, size: Size, now: number): Frame {
  const { session, tabs, dialogs } = scene;
  const width = size.width - 2;
  const message = scene.store.statusMessage.get();
  const status = [
    usageRow(session.state, width),
    message ? [span(message, theme.warning)] : hintRow(session.state, hintsFor(scene), width),
  ];
  const room = size.height - PAGE_TOP - status.length;
  const dialog = dialogs.frame({ width, height: Math.max(room - 2, Math.min(room, 9)) });
  const controls = dialog
    ? stack([session.state.session.id ? phaseRule(session, width, now) : []], dialog)
    : inputFrame(scene, { width, height: room }, now);
  const height = Math.max(0, room - controls.rows.length - 1);
  const page = height > 0 ? fill(tabs.page(session, { width, height }, now), height) : [];
  const above = [
    tabs.header(session.state.session.cwd, width),
    [],
    ...page,
    scrollNote(scene, width),
  ];
  const left = size.height - controls.rows.length - status.length;
  return withSides(stack(fill(above, left), controls, status), [gap(1)], width);
}

function inputFrame({ session, composer }: Scene, { width, height }: Size, now: number): Frame {
  const placeholder = session.state.running ? 'Steer the next step' : 'Describe a task';
  const editor = composer.frame(
    { width, height: Math.max(1, Math.floor(height / 3)) },
    placeholder,
  );
  const queue = queueRows(session, width);
  const spare = height - editor.rows.length - queue.length - 2;
  return stack(
    composer.suggestionRows({ width, height: clamp(spare, 1, SUGGESTION_ROWS) }),
    queue,
    [phaseRule(session, width, now)],
    editor,
    [rule([], [], width)],
  );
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

const GENERAL = { '^O': 'expand', tab: 'context', '/help': 'keys' };

/** The keys that matter most just now, first to last. */
function hintsFor(scene: Scene): readonly Hint[] {
  const { current, isReady, userIsTyping } = scene.dialogs;
  if (!current) return Object.entries(inputHints(scene));
  if (isReady) return current.hints;
  return userIsTyping ? [['Stop typing', 'to answer; your text is kept']] : [];
}

function inputHints({ session, tabs, composer }: Scene): Record<string, string> {
  const { running, phase } = session.state;
  if (composer.isSuggesting) return { tab: 'complete', '↑↓': 'choose', esc: 'close' };
  if (tabs.current !== 'Activity') return { esc: 'back', tab: 'next tab', '↑↓': 'scroll' };
  if (phase === 'paused') return { '^P': 'resume', esc: 'interrupt', ...GENERAL };
  if (running)
    return { esc: 'interrupt', '^P': session.facts.pausing ? 'cancel' : 'pause', ...GENERAL };
  if (composer.editor.isEmpty) return { ...GENERAL, '^C^C': 'quit' };
  return { enter: 'send', '^J': 'new line', '^C': 'clear' };
}
