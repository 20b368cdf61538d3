import { afterEach, expect } from '@jest/globals';
import { startStrictServer } from '@longhaul/testkit';

const servers = [];

afterEach(async () => {
  for (const server of servers.splice(0)) {
    await server.close();
    expect(server.refused).toEqual([]);
  }
});

/** `script` gets the number of steps since the user spoke, and what the user said. */
export async function serve(script) {
  const server = await startStrictServer({
    script: ({ messages }) => {
      const at = messages.findLastIndex(({ role }) => role === 'user');
      const step = messages.slice(at).filter(({ role }) => role === 'assistant').length;
      return script(step, messages[at].content);
    },
  });
  servers.push(server);
  return server;
}

export const calling = (name, args = { q: 'x' }) => ({ calls: [{ name, args }] });

/** The tool results in the last request. */
export const resultsSent = (server) =>
  server.requests
    .at(-1)
    .messages.filter(({ role }) => role === 'tool')
    .map(({ content }) => (typeof content === 'string' ? content : JSON.stringify(content)));
