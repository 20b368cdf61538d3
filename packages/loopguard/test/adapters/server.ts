import { expect } from '@jest/globals';
import { afterTest, startStrictServer } from '@longhaul/testkit';

/** `script` gets the number of steps since the user spoke, and what the user said. */
export async function serve(script) {
  const server = await startStrictServer({
    script: ({ messages }) => {
      const at = messages.findLastIndex(({ role }) => role === 'user');
      const step = messages.slice(at).filter(({ role }) => role === 'assistant').length;
      return script(step, messages[at].content);
    },
  });
  afterTest(async () => {
    await server.close();
    expect(server.refused).toEqual([]);
  });
  return server;
}

export const calling = (name, args = { q: 'x' }) => ({ calls: [{ name, args }] });

/** The tool results in the last request. */
export const resultsSent = (server) =>
  server.requests
    .at(-1)
    .messages.filter(({ role }) => role === 'tool')
    .map(({ content }) => (typeof content === 'string' ? content : JSON.stringify(content)));
