import type { AgentEvent, EndReason, RunSummary } from '@longhaul/core';
import { basename } from 'node:path';
import { callSubject } from './log/call-text.js';
import { ENDINGS } from './log/event-rows.js';
import { joinFacts } from './text/format.js';
import type { Scene } from './views/screen.js';

/** An older ending is being replayed, and is no news. */
const NEWS_MS = 10_000;

/** What the dashboard tells someone who is looking elsewhere: a title, and when to come back. */
export class Attention {
  readonly #scene: Scene;
  /** Kept until the next frame, so that a burst of events rings once. */
  #news: { text: string; isQuestion?: boolean } | undefined;
  #lastEnding: EndReason | undefined;

  constructor(scene: Scene) {
    this.#scene = scene;
  }

  /** Hears of an event before the scene does. */
  apply(event: AgentEvent): void {
    if (event.type === 'session.created') this.#lastEnding = undefined;
    if (event.type === 'run.completed') this.#lastEnding = event.reason;
    if (event.type === 'runs.listed') return event.runs.forEach((run) => this.#compare(run));
    // With a list of runs, the list has the news of the open one too.
    if (this.#scene.runList.exists) return;
    if (event.type === 'permission.requested') {
      this.#news = { text: `Allow ${event.tool} ${callSubject(event.args)}?`, isQuestion: true };
    }
    if (
      event.type === 'run.completed' &&
      event.reason !== 'interrupted' &&
      Date.now() - event.timestamp < NEWS_MS
    ) {
      const [gist] = (event.reason === 'done' ? event.answer : event.message).trim().split('\n');
      this.#news = { text: joinFacts(ENDINGS[event.reason][0], this.#name, gist) };
    }
  }

  /** What has happened since the last call and needs a person, if anything has. */
  takeNews(): string | undefined {
    const news = this.#news;
    this.#news = undefined;
    return news?.isQuestion && !this.#scene.dialogs.hasRequest ? undefined : news?.text;
  }

  /** The state comes first, since a narrow tab cuts the rest off. */
  get title(): string {
    const { runList } = this.#scene;
    return runList.isShown
      ? joinFacts(runList.summary, 'Longhaul')
      : joinFacts(this.#state, this.#name, 'Longhaul');
  }

  get #state(): string {
    const { phase, running } = this.#scene.session.state;
    if (this.#scene.dialogs.hasRequest || phase === 'waiting') return '? Waiting';
    if (phase === 'paused') return '‖ Paused';
    if (running) return '▶ Working';
    return this.#lastEnding ? `■ ${ENDINGS[this.#lastEnding]?.[0]}` : 'Idle';
  }

  get #name(): string {
    const { name, cwd = '' } = this.#scene.session.state.session;
    return name ?? basename(cwd);
  }

  #compare({ id, name, ended, waitingSince, activity }: RunSummary): void {
    const before = this.#scene.runList.runs.find((run) => run.id === id);
    if (!before) return;
    if (waitingSince && waitingSince !== before.waitingSince)
      this.#news = { text: joinFacts(name, activity) };
    else if (ended && !before.ended && ended !== 'interrupted') {
      this.#news = { text: joinFacts(ended === 'killed' ? 'Killed' : ENDINGS[ended][0], name) };
    }
  }
}
