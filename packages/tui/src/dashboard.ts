import { AgentState, type AgentCommand, type EventBus } from '@longhaul/core';
import { Controller } from './controller.js';
import { FrameClock } from './frame-clock.js';
import type { HistoryStore } from './input/history.js';
import type { Session } from './session.js';
import { Terminal, type TerminalInput, type TerminalOutput } from './terminal/terminal.js';
import { SPINNER_MS } from './text/format.js';
import { isAnimated } from './views/status-bar.js';

export interface DashboardOptions {
  /** All that is drawn comes from here. */
  events: EventBus;
  /** Carries out what the user asks for. The outcome is expected back as events. */
  send: (command: AgentCommand) => void;
  /** A terminal's keyboard: `process.stdin` unless given. */
  input?: TerminalInput;
  /** A terminal's screen: `process.stdout` unless given. */
  output?: TerminalOutput;
  /** Keeps what the user sends for the next launch. Without it, the history ends with this one. */
  history?: HistoryStore;
  /** False for no bell and no desktop notification when the agent waits or ends. */
  notifications?: boolean;
}

export interface Dashboard {
  /** Resolves once the terminal is restored: the user quit, it hung up, or `close` was called. */
  closed: Promise<void>;
  /** Restores the terminal at once. It sends no command, and a second call does nothing. */
  close(): void;
}

/** Takes over the terminal, and shows every event that is published from now on. */
export function openDashboard(options: DashboardOptions): Dashboard {
  const {
    events,
    send,
    history,
    notifications = true,
    input = process.stdin,
    output = process.stdout,
  } = options;
  requireTerminal(input, output);

  let open = true;
  let resolveClosed = () => {};
  const closed = new Promise<void>((resolve) => (resolveClosed = resolve));

  const agent = new AgentState(events);
  const clock = new FrameClock(() => {
    terminal.draw(controller.frame(Date.now()));
    terminal.setTitle(controller.attention.title);
    const news = controller.attention.takeNews();
    if (news && notifications) terminal.notify(news);
    return controller.runList.isShown ? undefined : staleIn(controller.session);
  });
  const terminal = new Terminal(input, output, {
    onInput(action) {
      controller.onInput(action);
      clock.hurry();
    },
    onStale: () => clock.now(),
    onGone: close,
  });
  const controller = new Controller({
    agent,
    terminal,
    send,
    history,
    onChange: () => clock.soon(),
    quit: close,
  });
  agent.subscribe(() => clock.soon());
  const unsubscribe = events.subscribe((event) => controller.onEvent(event));

  function close(): void {
    if (!open) return;
    open = false;
    unsubscribe();
    agent.dispose();
    clock.stop();
    controller.dispose();
    terminal.close();
    resolveClosed();
  }

  terminal.enter();
  return { closed, close };
}

/** Spinners and clocks are all that moves with no event. An idle dashboard sets no timer. */
function staleIn({ state, log }: Session): number | undefined {
  const callSpins = log.hasRunningCall && state.phase !== 'waiting';
  if (callSpins || isAnimated(state.phase)) return SPINNER_MS;
  return state.running ? 1000 : undefined;
}

function requireTerminal(input: TerminalInput, output: TerminalOutput): void {
  const missing = !input.isTTY ? 'its input is not one' : !output.isTTY && 'its output is not one';
  if (missing) throw new Error(`The dashboard needs a terminal, and ${missing}.`);
}
