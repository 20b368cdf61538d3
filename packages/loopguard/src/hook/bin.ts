#!/usr/bin/env node
import { existsSync, readFileSync, writeSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { answer, EVENTS } from './events.js';

const NAME = 'longhaul-loopguard';
const USAGE = `Catches Claude Code or Codex going round in circles.

  ${NAME} hook              Answer the hook event on standard input
  ${NAME} hook --settings   Print the settings that make an agent call it

Add the settings to ~/.claude/settings.json, or to ~/.codex/hooks.json.
`;

/** The agent will not have the `node_modules/.bin` that npx puts on the path. */
function settings() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = folders.some((it) => !it.includes('node_modules') && existsSync(join(it, NAME)));
  const program = onPath ? NAME : `node '${(process.argv[1] ?? '').replaceAll("'", `'\\''`)}'`;
  const hooks = [{ type: 'command', command: `${program} hook`, timeout: 10 }];
  return { hooks: Object.fromEntries(EVENTS.map((event) => [event, [{ hooks }]])) };
}

/** An agent takes exit code 2 as an order to block, so nothing here ever exits with it. */
async function main(args: string): Promise<void> {
  if (args === 'hook --settings') return console.log(JSON.stringify(settings(), null, 2));
  if (/(^| )(--help|-h)$/.test(args)) return console.log(USAGE);
  if (args !== 'hook') {
    process.exitCode = 1;
    return console.error(USAGE);
  }
  const reply = await answer(JSON.parse(readFileSync(0, 'utf8').trim()));
  if (reply) writeSync(1, `${JSON.stringify(reply)}\n`);
}

main(process.argv.slice(2).join(' ')).catch((error: unknown) => {
  console.error(`${NAME} let this call through unchecked. ${String(error)}`);
});
