import { StateRegistry, type CustomCommand, type ReactiveState } from '@longhaul/core';
import type { Sample } from './context/size-history.js';
import type { Question } from './dialogs/dialog-queue.js';
import type { PendingAnswer } from './dialogs/dialog.js';
import { AT_END, type Viewport } from './log/log-view.js';
import { NO_FACTS, type SessionFacts } from './session.js';
import type { Changes } from './views/changes-page.js';
import type { Runs } from './views/run-list.js';
import type { Selection } from './views/selection.js';
import type { Tab } from './views/tabs.js';
import { NO_CHOICES, type Choices } from './widgets/choice-list.js';
import { EMPTY_DRAFT, type Draft } from './widgets/editor.js';

/** All that can change on the screen. What is drawn follows from these values and the time. */
interface Values {
  session: SessionFacts;
  /** Rises with each change to the log, whose entries are too many to copy and compare. */
  logRevision: number;
  latestSize: Sample | undefined;
  viewport: Viewport;
  tab: Tab;
  pageScroll: number;
  changes: Changes;
  runs: Runs;
  customCommands: readonly CustomCommand[];
  selection: Selection | undefined;
  draft: Draft;
  suggestions: Choices;
  /** A word to the user, in place of the key hints. */
  statusMessage: string;
  questions: readonly Question[];
  dialogIsReady: boolean;
  dialogScroll: number;
  dialogDraft: Draft;
  dialogChoices: Choices;
  dialogAnswer: PendingAnswer;
}

export type Store = { readonly [Name in keyof Values]: ReactiveState<Values[Name]> };

/** The dashboard's state. Nothing asks for a frame: `onChange` hears of every change. */
export function createStore(onChange: () => void): Store {
  const registry = new StateRegistry<Values>();
  const store: Store = {
    session: registry.create('session', NO_FACTS),
    logRevision: registry.create('logRevision', 0),
    latestSize: registry.create('latestSize', undefined),
    viewport: registry.create('viewport', AT_END),
    tab: registry.create('tab', 'Activity'),
    pageScroll: registry.create('pageScroll', 0),
    changes: registry.create('changes', {}),
    runs: registry.create('runs', {}),
    customCommands: registry.create('customCommands', []),
    selection: registry.create('selection', undefined),
    draft: registry.create('draft', EMPTY_DRAFT),
    suggestions: registry.create('suggestions', NO_CHOICES),
    statusMessage: registry.create('statusMessage', ''),
    questions: registry.create('questions', []),
    dialogIsReady: registry.create('dialogIsReady', false),
    dialogScroll: registry.create('dialogScroll', 0),
    dialogDraft: registry.create('dialogDraft', EMPTY_DRAFT),
    dialogChoices: registry.create('dialogChoices', NO_CHOICES),
    dialogAnswer: registry.create('dialogAnswer', {}),
  };
  for (const name of registry.names()) registry.get(name)?.subscribe(onChange);
  return store;
}
