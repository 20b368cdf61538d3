export const user = (content) => ({ role: 'user', content });

export const ask = (id, name, args) => ({
  role: 'assistant',
  content: null,
  tool_calls: [{ id, type: 'function', function: { name, arguments: JSON.stringify(args) } }],
});

export const result = (id, content) => ({ role: 'tool', tool_call_id: id, content });

export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i)).flat();

/** Reads another file of some 700 tokens at each step. */
export const reading = (steps) =>
  times(steps, (i) => [
    ask(`read${i}`, 'read_file', { path: `src/${i}.ts` }),
    result(`read${i}`, `export const value${i} = ${i};\n`.repeat(100)),
  ]);

export const stuck = (steps) =>
  times(steps, () => [ask('same', 'bash', { command: 'make' }), result('same', 'Error: no rule')]);

export const jsonLines = (values) => values.map((value) => JSON.stringify(value)).join('\n');
