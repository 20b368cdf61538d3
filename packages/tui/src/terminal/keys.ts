/** What a person did. Keys are named like `enter`, `ctrl+p` and `alt+shift+up`. */
export type Input =
  | { type: 'key'; name: string }
  | { type: 'text'; text: string }
  | { type: 'paste'; text: string }
  | MouseInput
  /** A click on text that has a `target`, such as `tab Help`: its first word, and the rest. */
  | { type: 'click'; on: string; value: string };

export interface MouseInput {
  type: 'mouse';
  action: 'press' | 'drag' | 'release' | 'wheel-up' | 'wheel-down';
  x: number;
  y: number;
}

export const keyName = (input: Input): string => (input.type === 'key' ? input.name : '');

export const ESC = '\x1b';

const CONTROLS: Record<string, string> = {
  '\r': 'enter',
  '\t': 'tab',
  '\b': 'backspace',
  '\x7f': 'backspace',
  [ESC]: 'escape',
};
const BY_LETTER: Record<string, string> = {
  A: 'up',
  B: 'down',
  C: 'right',
  D: 'left',
  F: 'end',
  H: 'home',
  P: 'f1',
  Z: 'shift+tab',
};
const BY_NUMBER: Record<number, string> = {
  1: 'home',
  3: 'delete',
  4: 'end',
  5: 'pageup',
  6: 'pagedown',
  7: 'home',
  8: 'end',
  11: 'f1',
};

/** The key that sends this one character. */
export function characterName(character: string): string {
  const code = character.charCodeAt(0);
  if (code >= 0x20) return CONTROLS[character] ?? character;
  return CONTROLS[character] ?? `ctrl+${String.fromCharCode(code + 0x40).toLowerCase()}`;
}

/** Reads the parameters and last letter of `ESC [` or `ESC O`. An unknown one gives nothing. */
export function readSequence(parameters: string, final: string): Input | undefined {
  const [first = 1, second = 1, third = 0] = parameters.match(/\d+/g)?.map(Number) ?? [];
  if (parameters.startsWith('<')) return mouse(first, second, third, final === 'm');

  // kitty's and xterm's ways to tell Shift+Enter from Enter.
  const code = final === 'u' ? first : final === '~' && first === 27 ? third : undefined;
  const named = final === '~' ? BY_NUMBER[first] : BY_LETTER[final];
  const name = code === undefined ? named : characterName(String.fromCharCode(code));
  if (!name) return undefined;

  const held = (bit: number, prefix: string) => ((second - 1) & bit ? prefix : '');
  return { type: 'key', name: held(4, 'ctrl+') + held(2, 'alt+') + held(1, 'shift+') + name };
}

const MOUSE_BUTTONS: Record<number, MouseInput['action']> = {
  0: 'press',
  32: 'drag',
  64: 'wheel-up',
  65: 'wheel-down',
};
const MOUSE_MODIFIERS = 4 | 8 | 16;

/** Reads the three bytes after `ESC [ M`, which GNU screen sends in place of numbers. */
export function readOldMouse(bytes: string): Input | undefined {
  const [button = 0, column = 0, row = 0] = [...bytes].map((byte) => byte.charCodeAt(0) - 32);
  return mouse(button === 3 ? 0 : button, column, row, button === 3);
}

function mouse(button: number, column: number, row: number, released: boolean): Input | undefined {
  const action = MOUSE_BUTTONS[button & ~MOUSE_MODIFIERS];
  return (
    action && { type: 'mouse', action: released ? 'release' : action, x: column - 1, y: row - 1 }
  );
}
