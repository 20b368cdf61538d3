import {
  count,
  flag,
  list,
  number,
  object,
  oneOf,
  orNull,
  parseStored,
  text,
  withDefaults,
} from '../stored.js';
import type { Attempt } from './attempt.js';
import type { Hash } from './fingerprint/hash.js';

/** Plain JSON. Store it as it is: only `version` is a public field. */
export interface DetectorState {
  version: 1;
}

export interface Memory extends DetectorState {
  history: Attempt[];
  /** The caller's number for the latest turn, if it gave one. */
  step: number | null;
  /** Keys of the replies since the last call. */
  replies: Hash[];
  /** Keys of the loops that a user chose to let run. */
  dismissed: Hash[];
  /** How many repeats the user asked for. */
  requested: number;
  /** The words of the user's last message. To search for these is not to guess. */
  names: number[];
  /** The states that the caller's world has been in, the present one last. */
  worlds: Hash[];
}

export const emptyMemory = (): Memory => ({
  version: 1,
  history: [],
  step: null,
  replies: [],
  dismissed: [],
  requested: 0,
  names: [],
  worlds: [],
});

/** Stored state leaves out these values, which also lets state from before their fields be read. */
const USUAL: Partial<Attempt> = {
  form: 0,
  template: null,
  target: null,
  literal: false,
  acknowledged: false,
  screen: null,
  took: 0,
  visit: 0,
  stale: false,
  idle: 0,
};

const storedAttempt = object<Attempt>({
  tool: text,
  call: count,
  action: count,
  path: text,
  subjects: orNull(list(count)),
  form: count,
  template: orNull(count),
  target: orNull(count),
  edit: orNull(object({ from: orNull(count), to: count })),
  literal: flag,
  result: count,
  gist: count,
  outcome: oneOf('ok', 'error', 'empty'),
  receipt: flag,
  acknowledged: flag,
  phrased: flag,
  screen: orNull(list(count)),
  pending: flag,
  waited: count,
  took: count,
  asked: text,
  got: text,
  turn: count,
  visit: count,
  progress: flag,
  stale: flag,
  repeats: count,
  idle: count,
  forgotten: flag,
  reread: flag,
  skipped: flag,
});

const storedMemory = object<Memory>({
  version: oneOf(1),
  history: list(withDefaults(USUAL, storedAttempt)),
  step: orNull(number),
  replies: list(count),
  dismissed: list(count),
  requested: count,
  names: list(count),
  worlds: list(count),
});

export const restoreMemory = (state: unknown): Memory =>
  parseStored(withDefaults({ names: [], worlds: [] }, storedMemory), state, 'DoomLoopDetector');

export function storeMemory(memory: Memory): DetectorState {
  const history = memory.history.map((attempt) =>
    Object.fromEntries(
      Object.entries(attempt).filter(([key, value]) => value !== USUAL[key as keyof Attempt]),
    ),
  );
  return structuredClone({ ...memory, history });
}
