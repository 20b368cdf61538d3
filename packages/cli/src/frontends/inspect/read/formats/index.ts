import type { Format } from '../format.js';
import { modelMessages, uiMessages } from './ai-sdk.js';
import { anthropic } from './anthropic.js';
import { atif } from './atif.js';
import { chat } from './chat.js';
import { claudeCode } from './claude-code.js';
import { codex } from './codex.js';
import { langChain } from './langchain.js';
import { miniSweAgent } from './mini-swe-agent.js';
import { opencode } from './opencode.js';
import { pi } from './pi.js';
import { responses } from './responses.js';

/** The first that matches is taken. An agent's log comes before the API whose messages it holds. */
export const FORMATS: Format[] = [
  claudeCode,
  codex,
  pi,
  opencode,
  atif,
  miniSweAgent,
  langChain,
  chat,
  uiMessages,
  modelMessages,
  anthropic,
  responses,
];
