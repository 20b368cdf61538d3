import { credentialsIn, Redactor } from '../base/credentials.js';
import { fillVariables } from '../base/variables.js';
import type { Config } from './schema.js';

export interface Secrets {
  /** The environment without any key in it, for tools. */
  env: NodeJS.ProcessEnv;
  redactor: Redactor;
}

/** Local servers take stand-ins such as `not-needed` or `12345678`; hiding those would mangle text. */
const looksSecret = (value: string) =>
  value.length >= 16 || (value.length >= 8 && /\d/.test(value) && /\D/.test(value));

const queryOf = (url = '') => Object.fromEntries(new URLSearchParams(url.split('?')[1]));

/** Knows the keys in these variables, and the credentials in the config's headers and URLs. */
export function secretsOf(variables: string[], config: Config, env: NodeJS.ProcessEnv): Secrets {
  const servers = [{ url: config.base_url, headers: config.headers }, ...Object.values(config.mcp)];
  const credentials = servers
    .flatMap(({ url, headers = {} }) => [queryOf(url), fillVariables(headers, env, () => '')])
    .flatMap(credentialsIn)
    .flatMap((value) => [value, encodeURIComponent(value)]);
  const keys = [...variables.map((name) => env[name]?.trim() ?? ''), ...credentials];
  const redactor = new Redactor(keys.filter(looksSecret));
  const keyless = Object.entries(env).filter(
    ([name, value = '']) => !variables.includes(name) && redactor.redact(value) === value,
  );
  return { env: Object.fromEntries(keyless), redactor };
}
