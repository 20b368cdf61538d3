import { readConfigFile, saveSettings } from '../../config/file.js';
import { userConfigFile } from '../../config/paths.js';
import { listModels } from '../../model/discover.js';
import { resolveEndpoint } from '../../model/endpoint.js';
import { PROVIDER_NAMES, PROVIDERS, type ProviderName } from '../../model/providers.js';
import { messageOf } from '../../base/errors.js';
import type { Menus } from './menus.js';
import { pickModel } from './pickers.js';

export interface Choice {
  provider?: ProviderName;
  baseUrl?: string;
  /** Overrules an `--api` that was meant for the endpoint before. */
  api?: undefined;
  model: string;
  /** Only the first run asks for it. */
  dashboardMode?: 'auto';
}

const WHERE = 'Where should it run?';
const DEMO = { value: 'demo', label: 'Start the demo', detail: 'needs no model and no key' };
const ADDRESS = 'What is its address? A key is read from OPENAI_API_KEY.';

/** Settings that were written for one endpoint or model, and would be wrong for another. */
const OF_OLD_CHOICE = [
  'api',
  'api_key_env',
  'headers',
  'extra_body',
  'context_window',
  'max_output_tokens',
  'vision',
  'summary_model',
];

/** Asks for a provider and a model. Resolves to undefined if the user backs out. */
export async function chooseProvider(
  menus: Menus,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
  { isFirstRun = false } = {},
): Promise<Choice | 'demo' | undefined> {
  const options = [
    ...(isFirstRun ? [DEMO] : []),
    ...PROVIDER_NAMES.toSorted((a, b) => Number(hasKey(b, env)) - Number(hasKey(a, env))).map(
      (name) => providerOption(name, env),
    ),
    { value: 'other', label: 'Another endpoint', detail: 'any that is OpenAI-compatible' },
  ];
  let heading = isFirstRun
    ? 'Welcome to Longhaul. No model is configured yet.'
    : 'Another provider';
  while (!signal.aborted) {
    const picked = await menus.ask(`${heading}\n${WHERE}`, { options });
    if (picked === undefined || picked === 'demo') return picked;
    const provider = PROVIDER_NAMES.find((name) => name === picked);
    try {
      const choice = await (provider
        ? chooseModel(menus, { provider }, env, signal)
        : chooseAddress(menus, env, signal));
      if (choice) return choice;
    } catch (error) {
      heading = messageOf(error);
    }
  }
  return undefined;
}

/** Makes a choice the user's default, if nothing in their config stands in its way, and says how that went. */
export function saveChoice(
  { provider, baseUrl, model, dashboardMode }: Choice,
  env: NodeJS.ProcessEnv,
): string {
  const file = userConfigFile(env);
  try {
    const settings = readConfigFile(file)?.settings ?? {};
    const isSame = settings.provider === provider && settings.base_url === baseUrl;
    const isForAnother = settings.model || (!isSame && (settings.provider || settings.base_url));
    const inTheWay = isForAnother ? OF_OLD_CHOICE.filter((key) => key in settings) : [];
    if (inTheWay.length > 0) {
      return `Your choice is not saved: ${file} has ${inTheWay.join(', ')} for the endpoint or model that it names.`;
    }
    saveSettings(file, {
      provider,
      base_url: baseUrl,
      model,
      ...(dashboardMode && { dashboard_mode: dashboardMode }),
    });
    return `Saved your choice in ${file}.`;
  } catch (error) {
    return `Could not save your choice in ${file}: ${messageOf(error)}`;
  }
}

/** What was typed comes back to be corrected, after a mistake and after Esc in the list of models. */
async function chooseAddress(menus: Menus, env: NodeJS.ProcessEnv, signal: AbortSignal) {
  let [message, typed]: [string, string | undefined] = [ADDRESS, undefined];
  while (!signal.aborted) {
    typed = await menus.ask(message, { options: [], freeText: 'such as localhost:8080', typed });
    if (!typed) break;
    try {
      const choice = await chooseModel(menus, { baseUrl: fullAddress(typed) }, env, signal);
      if (choice) return choice;
    } catch (error) {
      message = `${ADDRESS}\n${messageOf(error)}`;
    }
  }
  return undefined;
}

/** `127.0.0.1:8000` is `http://127.0.0.1:8000/v1`. A name on the internet gets `https`, for its key. */
function fullAddress(typed: string): string {
  if (typed.includes('://')) return typed;
  const [host = ''] = typed.split('/');
  const isNearby = /^([\d.]+|\[.*\]|[^.]+|.*\.(local|lan|localhost))(:\d+)?$/.test(host);
  return `${isNearby ? 'http' : 'https'}://${/^[^/]*\/?$/.test(typed) ? `${host}/v1` : typed}`;
}

async function chooseModel(
  menus: Menus,
  place: Omit<Choice, 'model'>,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
) {
  const listing = await listModels(resolveEndpoint(place, env), signal);
  const model = signal.aborted ? undefined : await pickModel(menus, listing);
  return model
    ? { provider: place.provider, baseUrl: place.baseUrl, api: undefined, model }
    : undefined;
}

function providerOption(name: ProviderName, env: NodeJS.ProcessEnv) {
  const { label, baseUrl, keyVariable, local } = PROVIDERS[name];
  const key = `${keyVariable} ${hasKey(name, env) ? 'is set' : 'is needed'}`;
  return { value: name, label, detail: local ? baseUrl : key };
}

function hasKey(name: ProviderName, env: NodeJS.ProcessEnv): boolean {
  return !!env[PROVIDERS[name].keyVariable ?? ''];
}
