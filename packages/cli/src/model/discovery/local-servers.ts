import { fieldsOf, itemsOf, textOf } from '../../base/json.js';
import type { ProviderName } from '../providers.js';
import type { Ask } from './ask.js';
import { firstWindow } from './listing.js';

export interface Finding {
  /** Absent if the server is of this kind but does not tell. */
  window?: number;
  /** What to take instead. */
  assumed?: number;
  notice?: string;
}

/** Asks a server's own API, beside /v1. Undefined if the server is not of this kind. */
type Probe = (ask: Ask, model: string) => Promise<Finding | undefined>;

const OLLAMA_DEFAULT = 4096;
const OLLAMA_LOAD_MS = 30_000;
/** Below this, an agent spends its time compacting. */
const CRAMPED = 16_384;
const OLLAMA_ADVICE =
  'Ollama silently drops what does not fit. For a larger window, restart it with ' +
  'OLLAMA_CONTEXT_LENGTH=32768 or more.';

const llamacpp: Probe = async (ask, model) => {
  const props = fieldsOf(await ask(`/props?model=${encodeURIComponent(model)}`));
  const window = firstWindow(fieldsOf(props.default_generation_settings).n_ctx);
  return window ? { window } : undefined;
};

const lmstudio: Probe = async (ask, model) => {
  const { models } = fieldsOf(await ask('/api/v1/models'));
  const instances = itemsOf(models).flatMap(({ key, loaded_instances: loaded }) =>
    itemsOf(loaded).filter(({ id }) => id === model || key === model),
  );
  const window = firstWindow(...instances.map(({ config }) => fieldsOf(config).context_length));
  return window ? { window } : undefined;
};

const ollama: Probe = async (ask, model) => {
  // Cloud models run elsewhere, at their full size.
  if (/[:-]cloud$/.test(model)) return undefined;
  const names = [model, `${model}:latest`].map((name) => name.toLowerCase());
  const running = async () => fieldsOf(await ask('/api/ps')).models;
  const windowAmong = (models: unknown) => {
    const loaded = itemsOf(models).find((entry) =>
      names.includes(textOf(entry.name ?? entry.model).toLowerCase()),
    );
    return firstWindow(loaded?.context_length);
  };

  const models = await running();
  if (!Array.isArray(models)) return undefined;
  let window = windowAmong(models);
  if (!window) {
    // Only a loaded model has a window. No prompt means "load", as the first request would anyway.
    await ask('/api/generate', { post: { model, stream: false }, timeoutMs: OLLAMA_LOAD_MS });
    window = windowAmong(await running());
  }

  if (!window) {
    const notice = `Ollama did not tell the window of ${model}, so its default of ${OLLAMA_DEFAULT} tokens is assumed; --context-window sets another.`;
    return { assumed: OLLAMA_DEFAULT, notice: `${notice} ${OLLAMA_ADVICE}` };
  }
  if (window >= CRAMPED) return { window };
  return {
    window,
    notice: `${model} is loaded with a window of only ${window} tokens. ${OLLAMA_ADVICE}`,
  };
};

export const PROBES: Partial<Record<ProviderName, Probe>> = { llamacpp, lmstudio, ollama };
