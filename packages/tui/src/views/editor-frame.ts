import { layOut } from '../input/editor-layout.js';
import type { Editor } from '../input/editor.js';
import type { Frame, Size } from '../terminal/canvas.js';
import { clamp } from '../text/format.js';
import { gap, muted, span, truncate } from '../text/line.js';
import { theme } from '../text/theme.js';

export const PROMPT_WIDTH = 2;

/** An editor behind a prompt, scrolled to its cursor, with arrows where text is out of sight. */
export function editorFrame(editor: Editor, size: Size, placeholder: string): Required<Frame> {
  const width = size.width - PROMPT_WIDTH;
  const { rows, cursor } = layOut(editor, width);
  if (editor.isEmpty) rows[0] = truncate([muted(placeholder)], width);
  const top = clamp(cursor.y - Math.floor(size.height / 2), 0, rows.length - size.height);
  const end = top + size.height;

  const margin = (y: number) => {
    if (y === 0) return span('❯ ', theme.title);
    if (y === top) return muted('↑ ');
    return y === end - 1 && end < rows.length ? muted('↓ ') : gap(PROMPT_WIDTH);
  };
  return {
    rows: rows.slice(top, end).map((row, index) => [margin(top + index), ...row]),
    cursor: { x: cursor.x + PROMPT_WIDTH, y: cursor.y - top },
  };
}
