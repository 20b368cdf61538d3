/** One row of the page's transcript, as the page's script gets it. */
export interface Entry {
  kind: 'task' | 'user' | 'nudge' | 'model' | 'reasoning' | 'call' | 'event';
  step: number;
  time: number;
  /** Who speaks, or which tool is called. */
  label: string;
  title?: string;
  /** How a call ended, in a few words. */
  result?: string;
  failed?: boolean;
  texts: string[];
}
