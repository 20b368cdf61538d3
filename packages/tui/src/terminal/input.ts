/** What a person did. Keys are named like `enter`, `ctrl+p` and `alt+shift+up`. */
export type Input =
  | { type: 'key'; name: string }
  | { type: 'text'; text: string }
  | { type: 'paste'; text: string }
  | MouseInput;

export interface MouseInput {
  type: 'mouse';
  action: 'press' | 'drag' | 'release' | 'wheel-up' | 'wheel-down';
  x: number;
  y: number;
}

export const keyName = (input: Input): string => (input.type === 'key' ? input.name : '');
