import type { AgentCommand, Effort, Mode } from '@longhaul/core';
import { listModels } from '../../model/discover.js';
import { resolveEndpoint } from '../../model/endpoint.js';
import { EFFORTS } from '../../model/providers.js';
import { endpointSettings } from '../../runtime/models.js';
import { whyNoAuto } from '../../runtime/modes.js';
import type { Inside } from '../../runtime/open-agent.js';
import type { Setup } from '../../runtime/setup.js';
import type { Menus } from './menus.js';
import { pickModel } from './pickers.js';

const MODES: { value: Exclude<Mode, 'yes'>; about: string }[] = [
  { value: 'ask', about: 'asks before it edits or runs anything' },
  { value: 'read-only', about: 'looks and plans, and changes nothing' },
  { value: 'auto', about: 'works unasked in a sandbox, which writes only here' },
];

/** No command can be this. */
const NO_GOAL = '\0';

/** Asks for the value that a command such as `/mode` came without. Nothing if the user backs out. */
export async function withValue(
  command: AgentCommand,
  menus: Menus,
  { setup, session, modes }: Inside,
  signal: AbortSignal,
): Promise<AgentCommand | undefined> {
  const { state } = session;
  if (command.type === 'model.set' && !command.model) {
    const endpoint = resolveEndpoint(endpointSettings(setup.config), setup.env);
    const model = await pickModel(menus, await listModels(endpoint, signal), state.model);
    return model ? { ...command, model } : undefined;
  }
  if (command.type === 'mode.set' && !command.mode) {
    const mode = await pickMode(menus, await whyNoAuto(setup), modes.current);
    return mode && { ...command, mode };
  }
  if (command.type === 'effort.set' && !command.effort) {
    const effort = await pickEffort(menus, state.effort);
    return effort && { ...command, effort };
  }
  if (command.type === 'goal.set' && !command.command) {
    const goal = await askForGoal(menus, state.goal);
    return goal ? { ...command, command: goal === NO_GOAL ? undefined : goal } : undefined;
  }
  return command;
}

/** For the first run. Where there is no sandbox, there is nothing to ask. */
export async function offerSandbox(menus: Menus, setup: Setup): Promise<boolean> {
  if (await whyNoAuto(setup)) return false;
  return menus.confirm(
    'Should it work in a sandbox?\nThere it needs no permission for each edit and command, since ' +
      'it can write only in the project and cannot reach the network. /mode switches at any time.',
    { no: 'Ask me before each change', yes: 'Work unasked, in the sandbox' },
  );
}

async function pickMode(menus: Menus, noSandbox: string | undefined, current: Mode) {
  const offered = MODES.filter(({ value }) => value !== 'auto' || !noSandbox);
  const options = offered.map(({ value, about }) => ({
    value,
    label: value,
    detail: value === current ? `${about} · in use` : about,
  }));
  const picked = await menus.ask(`How should it work?\n${noSandbox ?? ''}`, { options });
  return offered.find(({ value }) => value === picked)?.value;
}

async function pickEffort(menus: Menus, current?: Effort) {
  const options = EFFORTS.map((value) => ({
    value,
    label: value,
    detail: value === current ? 'in use' : undefined,
  }));
  const picked = await menus.ask('How hard should the model think?', { options });
  return EFFORTS.find((value) => value === picked);
}

function askForGoal(menus: Menus, current?: string) {
  const options = current
    ? [
        { value: current, label: current, detail: 'in use' },
        { value: NO_GOAL, label: 'None' },
      ]
    : [];
  const question = 'Which command must pass before a run is done?';
  return menus.ask(question, { options, freeText: 'such as npm test' });
}
