import { listModels } from '../../model/discover.js';
import { resolveEndpoint } from '../../model/endpoint.js';
import { PROVIDER_NAMES, PROVIDERS, type ProviderName } from '../../model/providers.js';
import { messageOf } from '../../base/errors.js';
import type { Menus } from './menus.js';
import { pickModel } from './pickers.js';

export interface Choice {
  provider?: ProviderName;
  baseUrl?: string;
  model: string;
}

const GREETING = 'Welcome to Longhaul. No model is configured yet.\nWhere should it run?';

/** The first screen. Resolves to the user's choice, or to undefined if they dismiss it. */
export async function welcome(
  menus: Menus,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<Choice | 'demo' | undefined> {
  const options = [
    { value: 'demo', label: 'Start the demo', detail: 'needs no model and no key' },
    ...PROVIDER_NAMES.map((name) => providerOption(name, env)),
    { value: 'other', label: 'Another endpoint', detail: 'any that is OpenAI-compatible' },
  ];
  for (let message = GREETING; !signal.aborted;) {
    const picked = await menus.ask(message, { options });
    if (picked === undefined || picked === 'demo') return picked;
    try {
      const choice = await chooseModel(menus, picked, env, signal);
      if (choice) return choice;
    } catch (error) {
      message = `${messageOf(error)}\nWhere should it run?`;
    }
  }
  return undefined;
}

async function chooseModel(
  menus: Menus,
  picked: string,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
) {
  const provider = PROVIDER_NAMES.find((name) => name === picked);
  const baseUrl = provider
    ? undefined
    : await menus.ask('What is its address? A key is read from OPENAI_API_KEY.', {
        options: [],
        freeText: 'such as http://localhost:8080/v1',
      });
  if (!provider && !baseUrl) return undefined;
  const listing = await listModels(resolveEndpoint({ provider, baseUrl }, env), signal);
  const model = signal.aborted ? undefined : await pickModel(menus, listing);
  return model && { provider, baseUrl, model };
}

function providerOption(name: ProviderName, env: NodeJS.ProcessEnv) {
  const { label, baseUrl, keyVariable, local } = PROVIDERS[name];
  const key = `${keyVariable} ${keyVariable && env[keyVariable] ? 'is set' : 'is needed'}`;
  return { value: name, label, detail: local ? baseUrl : key };
}
