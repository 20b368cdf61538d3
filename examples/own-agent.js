// Longhaul's whole agent in a program of your own, with one more tool. The endpoint and the model
// come from your config, or from OPENAI_BASE_URL and LONGHAUL_MODEL.
//   node examples/own-agent.js [FOLDER]
import { createAgent } from '@longhaul/cli';
import * as z from 'zod';

const ticket = {
  name: 'ticket',
  description: 'Look up a ticket in the tracker.',
  schema: z.object({ id: z.number() }),
  access: 'none',
  run: ({ id }) => ({ id, title: 'The app crashes on start' }),
};

const agent = await createAgent({ cwd: process.argv[2], tools: [ticket], maxSteps: 20 });
agent.events.subscribe('tool.completed', ({ tool, summary }) => console.log(`${tool}: ${summary}`));
const { reason, answer } = await agent.run('Read ticket 7, and say where to look in this project.');
console.log(`${reason}: ${answer}`);
await agent.close();
