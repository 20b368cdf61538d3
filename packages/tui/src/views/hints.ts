import type { Hint } from './layout.js';
import type { Scene } from './screen.js';

const GENERAL = { '^O': 'expand', tab: 'context', '/help': 'keys' };

/** The keys that matter most just now, first to last. */
export function hintsFor(scene: Scene): readonly Hint[] {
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
  if (running) return { esc: 'interrupt', '^P': session.pausing ? 'cancel' : 'pause', ...GENERAL };
  if (composer.editor.isEmpty) return { ...GENERAL, '^C^C': 'quit' };
  return { enter: 'send', '^J': 'new line', '^C': 'clear' };
}
