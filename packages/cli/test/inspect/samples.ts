// One conversation, as each format saves it.
import { ask, jsonLines, result, user } from './transcripts.js';

export const OUTLINE = [
  'user: Go',
  'assistant: Looking. bash {"command":"ls"}',
  'tool: a.txt',
  'assistant: Done.',
];

export const text = (text) => ({ type: 'text', text });
export const claude = (uuid, parentUuid, role, content, id?) => ({
  type: role,
  uuid,
  parentUuid,
  message: { id, role, content },
});
export const codex = (item) => ({ type: 'response_item', payload: { type: 'message', ...item } });
export const pi = (id, parentId, message) => ({ type: 'message', id, parentId, message });

const input = { command: 'ls' };
const reply = (content) => ({ role: 'assistant', content });
const chat = [
  user('Go'),
  { ...ask('1', 'bash', input), content: 'Looking.' },
  result('1', 'a.txt'),
  reply('Done.'),
];

const toolUse = { type: 'tool_use', id: '1', name: 'bash', input };
const toolResult = { type: 'tool_result', tool_use_id: '1', content: [text('a.txt')] };

const items = [
  user([{ type: 'input_text', text: 'Go' }]),
  { type: 'reasoning', summary: [], encrypted_content: 'abc' },
  reply([{ type: 'output_text', text: 'Looking.' }]),
  { type: 'function_call', call_id: '1', name: 'bash', arguments: JSON.stringify(input) },
  { type: 'function_call_output', call_id: '1', output: 'a.txt' },
  reply([{ type: 'output_text', text: 'Done.' }]),
];

const langChain = [
  ['human', 'HumanMessage', { content: 'Go' }],
  [
    'ai',
    'AIMessageChunk',
    { content: 'Looking.', tool_calls: [{ id: '1', name: 'bash', args: input }] },
  ],
  ['tool', 'ToolMessage', { content: 'a.txt', tool_call_id: '1' }],
  ['ai', 'AIMessage', { content: [text('Done.')] }],
];

const sdkCall = { toolCallId: '1', toolName: 'bash' };
const invocation = { ...sdkCall, state: 'result', step: 0, args: input, result: 'a.txt' };
const stepStart = { type: 'step-start' };
const uiMessages = (use) => [
  { role: 'user', parts: [text('Go')] },
  { role: 'assistant', parts: [stepStart, text('Looking.'), use, stepStart, text('Done.')] },
];
const modelMessages = (call, answer) => [
  user('Go'),
  reply([text('Looking.'), { type: 'tool-call', ...sdkCall, ...call }]),
  { role: 'tool', content: [{ type: 'tool-result', ...sdkCall, ...answer }] },
  reply('Done.'),
];

const atif = (observed) => ({
  schema_version: 'ATIF-v1.5',
  agent: { name: 'agent' },
  steps: [
    { step_id: 1, source: 'user', message: 'Go' },
    { step_id: 2, source: 'system', message: 'Context was added.' },
    {
      step_id: 3,
      source: 'agent',
      message: 'Looking.',
      tool_calls: [{ tool_call_id: '1', function_name: 'bash', arguments: input }],
      observation: { results: [observed] },
    },
    { step_id: 4, source: 'agent', message: 'Done.' },
  ],
});

/** The format's id, which of its forms this is, and JSON or the text of JSON Lines. */
export const SAMPLES = [
  ['openai-chat', 'a list', chat],
  [
    'anthropic-messages',
    'a request',
    {
      system: 'Be brief.',
      tools: [{ name: 'bash', input_schema: { type: 'object' } }],
      messages: [
        user('Go'),
        reply([text('Looking.'), toolUse]),
        user([toolResult]),
        reply('Done.'),
      ],
    },
  ],
  [
    'openai-responses',
    'a request',
    { instructions: 'Be brief.', tools: [{ type: 'function', name: 'bash' }], input: items },
  ],
  ['openai-responses', 'an item a line', jsonLines(items)],
  [
    'ai-sdk-messages',
    'version 5 on',
    modelMessages({ input }, { output: { type: 'text', value: 'a.txt' } }),
  ],
  ['ai-sdk-messages', 'version 4', modelMessages({ args: input }, { result: 'a.txt' })],
  [
    'ai-sdk-ui-messages',
    'version 5 on',
    uiMessages({
      type: 'tool-bash',
      toolCallId: '1',
      state: 'output-available',
      input,
      output: 'a.txt',
    }),
  ],
  [
    'ai-sdk-ui-messages',
    'version 4',
    uiMessages({ type: 'tool-invocation', toolInvocation: invocation }),
  ],
  [
    'ai-sdk-ui-messages',
    'before parts',
    [user('Go'), { ...reply('Looking.'), toolInvocations: [invocation] }, reply('Done.')],
  ],
  [
    'langchain',
    'serialised',
    langChain.map(([, name, kwargs]) => ({
      lc: 1,
      type: 'constructor',
      id: ['langchain_core', name],
      kwargs,
    })),
  ],
  ['langchain', 'stored', langChain.map(([type, , data]) => ({ type, data }))],
  [
    'langchain',
    "a graph's state",
    { values: { messages: langChain.map(([type, , fields]) => ({ type, ...fields })) } },
  ],
  [
    'claude-code',
    'a log',
    jsonLines([
      { type: 'file-history-snapshot' },
      claude('0', null, 'user', '<command-name>/clear</command-name>'),
      claude('1', '0', 'user', 'Go'),
      claude('2', '1', 'assistant', [text('Looking.')], 'first'),
      claude('3', '2', 'assistant', [toolUse], 'first'),
      { ...claude('4', '3', 'user', 'A skill was loaded.'), isMeta: true },
      claude('5', '4', 'user', [toolResult]),
      claude('6', '5', 'assistant', [text('Done.')], 'second'),
    ]),
  ],
  [
    'codex-rollout',
    'a log',
    jsonLines([
      { type: 'session_meta', payload: { base_instructions: { text: 'Be brief.' } } },
      codex(user('<environment_context>\n<cwd>/</cwd>\n</environment_context>')),
      { type: 'event_msg', payload: { type: 'user_message', message: 'Go' } },
      codex({ type: 'ghost_snapshot' }),
      ...items.map(codex),
    ]),
  ],
  [
    'pi-session',
    'a log',
    jsonLines([
      { type: 'session', id: '0' },
      pi('1', null, user([text('Go')])),
      pi(
        '2',
        '1',
        reply([text('Looking.'), { type: 'toolCall', id: '1', name: 'bash', arguments: input }]),
      ),
      pi('3', '2', { role: 'toolResult', toolCallId: '1', content: [text('a.txt')] }),
      pi('4', '3', { role: 'bashExecution', command: 'pwd', output: '/' }),
      pi('5', '4', reply([text('Done.')])),
    ]),
  ],
  [
    'opencode-export',
    'an export',
    {
      info: {},
      messages: [
        { info: { role: 'user' }, parts: [text('Go')] },
        {
          info: { role: 'assistant' },
          parts: [
            {
              id: 'c',
              type: 'tool',
              callID: '1',
              tool: 'bash',
              state: { status: 'completed', input, output: 'a.txt' },
            },
            { id: 'a', ...stepStart },
            { id: 'b', ...text('Looking.') },
          ],
        },
        { info: { role: 'user' }, parts: [{ ...text('Continue.'), synthetic: true }] },
        { info: { role: 'assistant' }, parts: [text('Done.')] },
      ],
    },
  ],
  ['atif', 'a result that names its call', atif({ source_call_id: '1', content: 'a.txt' })],
  ['atif', 'a result that does not', atif({ content: [text('a.txt')] })],
  [
    'mini-swe-agent',
    'commands in the text',
    [
      user('Go'),
      reply('Looking.\n```bash\nls\n```'),
      user('<returncode>0</returncode>\na.txt'),
      reply('Done.'),
    ],
  ],
  [
    'mini-swe-agent',
    'tool calls',
    { trajectory_format: 'mini-swe-agent-1.1', messages: [...chat, { role: 'exit', content: '' }] },
  ],
];
