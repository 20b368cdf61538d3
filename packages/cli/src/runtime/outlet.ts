import { EventBus, type AgentEvent, type EventDraft } from '@longhaul/core';
import { messageOf } from '../base/errors.js';

type Warning = EventDraft<'notice.raised'>;

/** A bus on which a listener's failure becomes a warning: once, as the warning may fail it too. */
export function reportingBus(warn?: (warning: Warning) => void): EventBus {
  const reported = new Set<string>();
  const bus: EventBus = new EventBus({
    onError(error, { type }) {
      if (reported.has(type)) return;
      reported.add(type);
      const message = `A listener of ${type} failed: ${messageOf(error)}`;
      (warn ?? bus.publish.bind(bus))({ type: 'notice.raised', level: 'warning', message });
    },
  });
  return bus;
}

/**
 * Where a session's events leave it. A program can subscribe only once it has its agent, so those
 * of the opening are held until it first uses the agent.
 */
export class Outlet {
  readonly events: EventBus;
  #held?: EventDraft[];

  constructor(warn: (warning: Warning) => void, listener?: (event: AgentEvent) => void) {
    this.events = reportingBus(warn);
    if (listener) this.events.subscribe(listener);
    else this.#held = [];
  }

  publish(event: EventDraft): void {
    if (this.#held) this.#held.push(event);
    else this.events.publish(event);
  }

  open(): void {
    for (let event; (event = this.#held?.shift());) this.events.publish(event);
    this.#held = undefined;
  }
}
