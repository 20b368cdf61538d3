// Writes version 3 of GGUF, the file format of llama.cpp's models.

interface Value {
  type: number;
  bytes: Buffer;
}

export interface Tensor {
  name: string;
  shape: number[];
  /** Its size in bytes must be a multiple of the alignment. */
  data: Float32Array;
}

const VERSION = 3;
const ALIGNMENT = 32;
const FLOAT_TENSOR = 0;

const u32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const text = (value: string) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);

/** The types of metadata. */
export const gguf = {
  uint: (value: number): Value => ({ type: 4, bytes: u32(value) }),
  int: (value: number): Value => ({ type: 5, bytes: u32(value) }),
  float: (value: number): Value => ({ type: 6, bytes: Buffer.from(Float32Array.of(value).buffer) }),
  boolean: (value: boolean): Value => ({ type: 7, bytes: Buffer.of(Number(value)) }),
  string: (value: string): Value => ({ type: 8, bytes: text(value) }),
  list: (items: Value[]): Value => ({
    type: 9,
    bytes: Buffer.concat([
      u32(items[0]?.type ?? 0),
      u64(items.length),
      ...items.map(({ bytes }) => bytes),
    ]),
  }),
};

export function encodeGguf(metadata: Record<string, Value>, tensors: Tensor[]): Buffer {
  const entries = Object.entries(metadata);
  const parts: Buffer[] = [
    Buffer.from('GGUF'),
    u32(VERSION),
    u64(tensors.length),
    u64(entries.length),
  ];
  for (const [key, { type, bytes }] of entries) parts.push(text(key), u32(type), bytes);

  let offset = 0;
  for (const { name, shape, data } of tensors) {
    parts.push(text(name), u32(shape.length), ...shape.map(u64), u32(FLOAT_TENSOR), u64(offset));
    offset += data.byteLength;
  }

  const header = Buffer.concat(parts);
  const padding = Buffer.alloc((ALIGNMENT - (header.length % ALIGNMENT)) % ALIGNMENT);
  return Buffer.concat([header, padding, ...tensors.map(({ data }) => Buffer.from(data.buffer))]);
}
