import type { PermissionChoice, ReactiveState } from '@longhaul/core';
import type { Input } from '../terminal/keys.js';
import type { Frame, Size } from '../text/line.js';
import type { Choices } from '../widgets/choice-list.js';
import type { Draft } from '../widgets/editor.js';
import type { Hint } from '../widgets/layout.js';

/** What a person has done towards answering a permission question. */
export interface PendingAnswer {
  marked?: PermissionChoice;
  /** True while a message for the model is being written. */
  writing?: boolean;
}

/** One dialog is on the screen at a time, and each takes these over from the one before. */
export interface DialogStates {
  dialogScroll: ReactiveState<number>;
  dialogDraft: ReactiveState<Draft>;
  dialogChoices: ReactiveState<Choices>;
  dialogAnswer: ReactiveState<PendingAnswer>;
}

/** A question that takes the place of the input line. */
export interface Dialog {
  readonly hints: readonly Hint[];
  /** True if one key can answer it, so that keys meant for something else must be kept from it. */
  readonly guarded: boolean;
  /** Says whether the input meant anything here. */
  handle(input: Input): boolean;
  /** Until it is `ready`, it shows that it takes no keys. */
  frame(size: Size, ready: boolean): Frame;
}
