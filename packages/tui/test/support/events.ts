export const SESSION = {
  type: 'session.created',
  id: 's1',
  cwd: '/srv/shop',
  model: 'test-model',
  contextWindow: 50_000,
  warningAt: 0.75,
  criticalAt: 0.9,
};

export const phase = (phase) => ({ type: 'phase.changed', phase });
export const notice = (message, more = {}) => ({
  type: 'notice.raised',
  level: 'info',
  message,
  ...more,
});
export const message = (text, source = 'direct') => ({
  type: 'message.added',
  id: text,
  text,
  source,
});
export const queued = (text, more = {}) => ({ ...message(text), type: 'message.queued', ...more });
export const delta = (text, channel = 'text') => ({ type: 'text.delta', step: 1, channel, text });
export const reply = (text, reasoning = '') => ({
  type: 'thought.completed',
  step: 1,
  text,
  reasoning,
});

const CALL = { step: 1, callId: 'c1' };

export const started = (tool, args, more = {}) => ({
  type: 'tool.started',
  ...CALL,
  tool,
  args,
  ...more,
});
export const arriving = (tool, text) => ({ type: 'tool.delta', step: 1, index: 0, tool, text });
export const printed = (text) => ({ type: 'tool.output', ...CALL, text });
export const completed = (more = {}) => ({
  type: 'tool.completed',
  ...CALL,
  tool: 'bash',
  summary: '',
  output: '',
  durationMs: 1200,
  ...more,
});
export const call = (tool, args, result = {}) => [
  started(tool, args),
  completed({ tool, ...result }),
];

export const DIFF = `--- a/cart.ts
+++ b/cart.ts
@@ -9,3 +9,3 @@
 function total(items) {
-  return sum(items);
+  return round(sum(items));
 }
`;

export const file = (path, more = {}) => ({
  path,
  kind: 'modified',
  added: 1,
  removed: 1,
  patch: DIFF,
  ...more,
});
export const diffed = (...files) => ({ type: 'files.diffed', files });

export const run = (id, more = {}) => ({
  id,
  name: `Task ${id}`,
  phase: 'thinking',
  activity: '',
  ...more,
});
export const listed = (...runs) => ({ type: 'runs.listed', runs });

export const request = (more = {}) => ({
  type: 'permission.requested',
  ...CALL,
  id: 'p1',
  kind: 'permission',
  tool: 'bash',
  args: { command: 'git push origin main' },
  reason: 'No rule allows this command.',
  patterns: ['bash(git push *)'],
  evidence: [],
  ...more,
});

export const pressure = (step, tokens, level = 'none') => ({
  type: 'context.pressure',
  step,
  tokens,
  contextWindow: 50_000,
  level,
  exact: true,
  parts: { system: 1000, tools: 2000, task: 300, summary: 1500, stubs: 700, recent: tokens - 5500 },
});

export const compacted = (more = {}) => ({
  type: 'context.compacted',
  step: 1,
  reason: 'threshold',
  tokensBefore: 41_000,
  tokensAfter: 12_000,
  messagesRemoved: 30,
  durationMs: 900,
  ...more,
});

const USAGE = { inputTokens: 412_000, cachedTokens: 358_000, outputTokens: 2100, cost: 0.42 };
const WORK = { steps: 12, toolCalls: 14, compactions: 1, loops: 0 };

export const counters = (more = {}) => ({
  type: 'counters.updated',
  session: 2,
  turns: 3,
  ...WORK,
  ...USAGE,
  ...more,
});

export const ended = (reason = 'done', message = '') => ({
  type: 'run.completed',
  reason,
  message,
  answer: '',
  report: { ...WORK, ...USAGE, filesChanged: ['cart.ts'], durationMs: 62_000 },
});
