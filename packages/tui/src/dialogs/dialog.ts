import type { ReactiveState } from '@longhaul/core';
import type { Input } from '../terminal/keys.js';
import type { Hint } from '../text/layout.js';
import type { Frame, Size } from '../text/line.js';
import type { Choices } from '../widgets/choice-list.js';
import type { Draft } from '../widgets/editor.js';

/** What a person has done towards an answer. */
export interface PendingAnswer {
  /** The key of the marked answer. */
  marked?: string;
  /** True while a message for the model is being written. */
  writing?: boolean;
  /** Why the last key did nothing. */
  remark?: string;
}

/** One dialog is on the screen at a time, and each takes these over from the one before. */
export interface DialogStates {
  dialogScroll: ReactiveState<number>;
  dialogDraft: ReactiveState<Draft>;
  dialogChoices: ReactiveState<Choices>;
  dialogAnswer: ReactiveState<PendingAnswer>;
}

/** A question that takes the keys from the input line. */
export interface Dialog {
  readonly hints: readonly Hint[];
  /** Says whether the input meant anything here. */
  handle(input: Input): boolean;
  frame(size: Size): Frame;
  dispose?(): void;
}
