import { scratchDir, startStrictServer } from '@longhaul/testkit';
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compile, run, USER_ENV } from '../run.js';
import { asTested, NPM_INSTALL } from './consumer.js';

const PROGRAM = `
import { createAgent, type AgentEvent } from '@longhaul/cli';
import * as z from 'zod';

const agent = await createAgent({
  baseUrl: String(process.argv[2]),
  model: 'gpt-4o',
  yes: true,
  tools: [
    {
      name: 'double',
      description: 'Double a number.',
      schema: z.object({ n: z.number().describe('The number') }),
      run: ({ n }) => n.toFixed(0).repeat(2),
    },
  ],
});
agent.events.subscribe('tool.completed', (event: AgentEvent<'tool.completed'>) => console.log(event.output));
const { answer, report } = await agent.run('Double 4.');
console.log(answer, report.steps);
await agent.close();
// @ts-expect-error A limit is a number.
export const wrong = () => createAgent({ maxSteps: 'many' });
`;

/** In a project that has the cli installed, `createAgent` passes a strict compiler and works. */
export async function tryAgent(folder: string, compilerOptions: object): Promise<void> {
  const tsconfig = { compilerOptions: { ...compilerOptions, noEmit: false }, files: ['use.mts'] };
  writeFileSync(join(folder, 'use.mts'), PROGRAM);
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(tsconfig));
  await run([...NPM_INSTALL, asTested('@types/node'), asTested('zod')], folder);
  await compile(folder);

  const script = [{ calls: [{ name: 'double', args: { n: 4 } }] }, 'Done.'];
  const server = await startStrictServer({ script });
  try {
    const env = { PATH: USER_ENV.PATH, HOME: scratchDir() };
    assert.equal(
      await run([process.execPath, 'use.mjs', server.url], folder, env),
      '44\nDone. 2\n',
    );
    assert.match(JSON.stringify(server.requests[0]?.tools), /The number/);
  } finally {
    await server.close();
  }
}
