import { encodeGguf, gguf, type Tensor } from './gguf.js';

/** What the parrot says to every prompt. */
export type ParrotReply = { text: string } | { tool: string; args: object };

/** ChatML with calls as tagged JSON, a form that llama.cpp's own parser recognises. */
const CHAT_TEMPLATE = `{%- if tools %}<|im_start|>system
Tools:{% for tool in tools %}
{{ tool | tojson }}{% endfor %}
Call one as <tool_call>
{"name": NAME, "arguments": OBJECT}
</tool_call><|im_end|>
{% endif %}
{%- for m in messages %}<|im_start|>{{ m.role }}
{% if m.content %}{{ m.content }}{% endif %}
{%- if m.tool_calls %}{% for c in m.tool_calls %}<tool_call>
{"name": "{{ c.function.name }}", "arguments": {{ c.function.arguments | tojson }}}
</tool_call>{% endfor %}{% endif %}<|im_end|>
{% endfor %}
{%- if add_generation_prompt %}<|im_start|>assistant
{% endif %}`;

/** The size of an embedding: one dimension for each state of the chain. */
const WIDTH = 64;
const KIND = { normal: 1, unknown: 2, control: 3, byte: 6 };
const [START_ID, END_ID] = [1, 2];
const SPACE = '▁';

type Token = [text: string, kind: number];

/**
 * A tiny GGUF model, with which a real llama.cpp server runs with no download: the chat template,
 * call parser, stream, usage and overflow errors are all the server's own.
 *
 * It is a chain in which each piece of the reply predicts the next. A prompt costs a token a byte,
 * about four times tiktoken's count, which makes it a hard test of calibration.
 */
export function parrotModel(reply: ParrotReply): Buffer {
  const pieces = piecesOf(
    'text' in reply
      ? reply.text
      : `<tool_call>\n{"name": "${reply.tool}", "arguments": ${JSON.stringify(reply.args)}}\n</tool_call>`,
  );
  const tokens = vocabulary(pieces);
  const metadata = {
    'general.architecture': gguf.string('llama'),
    'general.name': gguf.string('parrot'),
    'llama.context_length': gguf.uint(262_144),
    'llama.embedding_length': gguf.uint(WIDTH),
    'llama.block_count': gguf.uint(1),
    'llama.feed_forward_length': gguf.uint(WIDTH),
    'llama.attention.head_count': gguf.uint(1),
    'llama.attention.layer_norm_rms_epsilon': gguf.float(1e-5),
    'tokenizer.ggml.model': gguf.string('llama'),
    'tokenizer.ggml.tokens': gguf.list(tokens.map(([text]) => gguf.string(text))),
    'tokenizer.ggml.scores': gguf.list(tokens.map(() => gguf.float(0))),
    'tokenizer.ggml.token_type': gguf.list(tokens.map(([, kind]) => gguf.int(kind))),
    'tokenizer.ggml.bos_token_id': gguf.uint(START_ID),
    'tokenizer.ggml.eos_token_id': gguf.uint(END_ID),
    'tokenizer.ggml.add_bos_token': gguf.boolean(false),
    'tokenizer.ggml.add_space_prefix': gguf.boolean(false),
    'tokenizer.chat_template': gguf.string(CHAT_TEMPLATE),
  };
  return encodeGguf(metadata, weights(tokens.length, pieces.length));
}

function piecesOf(text: string): string[] {
  const size = Math.max(7, Math.ceil(text.length / (WIDTH - 2)));
  const pieces = text.replaceAll(' ', SPACE).match(new RegExp(`.{1,${size}}`, 'gsu')) ?? [];
  if (new Set(pieces).size < pieces.length) throw new Error('The reply repeats itself: reword it.');
  return pieces;
}

/** The reply's pieces come last. */
function vocabulary(pieces: string[]): Token[] {
  const hex = (byte: number) => byte.toString(16).toUpperCase().padStart(2, '0');
  const words = pieces.includes(SPACE) ? pieces : [SPACE, ...pieces];
  return [
    ['<unk>', KIND.unknown],
    ...['<s>', '<|im_end|>', '<|im_start|>'].map((text): Token => [text, KIND.control]),
    ...Array.from({ length: 256 }, (_, byte): Token => [`<0x${hex(byte)}>`, KIND.byte]),
    ...words.map((text): Token => [text, KIND.normal]),
  ];
}

/** The one layer does nothing. Any prompt token is state 0, and the nth piece is state n. */
function weights(tokenCount: number, pieceCount: number): Tensor[] {
  const firstPiece = tokenCount - pieceCount;
  const embedding = new Float32Array(tokenCount * WIDTH);
  const output = new Float32Array(tokenCount * WIDTH);
  for (let id = 0; id < tokenCount; id++)
    embedding[id * WIDTH + Math.max(0, id - firstPiece + 1)] = 1;
  for (let state = 0; state <= pieceCount; state++) {
    output[(state < pieceCount ? firstPiece + state : END_ID) * WIDTH + state] = 10;
  }

  const norms = ['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'];
  const layer = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'];
  const ones = new Float32Array(WIDTH).fill(1);
  const zeros = new Float32Array(WIDTH * WIDTH);
  return [
    { name: 'token_embd.weight', shape: [WIDTH, tokenCount], data: embedding },
    { name: 'output.weight', shape: [WIDTH, tokenCount], data: output },
    ...norms.map((name) => ({ name: `${name}.weight`, shape: [WIDTH], data: ones })),
    ...layer.map((name) => ({ name: `blk.0.${name}.weight`, shape: [WIDTH, WIDTH], data: zeros })),
  ];
}
