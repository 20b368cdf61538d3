import type { Fields } from '../../../base/json.js';
import type { Entry, Transcript } from '../transcript.js';

/** A file's JSON, whatever its format. */
export interface Saved {
  /** The object that holds the list, such as a request. Empty for a bare list and for JSON Lines. */
  head: Fields;
  /** The messages, records or steps. */
  items: Fields[];
}

/** A reader takes what it needs leniently. All that it gives is checked afterwards, in one place. */
export interface Format {
  /** As `--json` gives it. */
  id: string;
  name: string;
  /** An agent appends to it as it runs, so a line may be cut short. */
  isLog?: true;
  matches(saved: Saved): boolean;
  read(saved: Saved): Reading;
}

export interface Reading extends Pick<Transcript, 'warnings'> {
  messages: Entry[];
  tools?: unknown;
  model?: unknown;
  contextWindow?: unknown;
}
