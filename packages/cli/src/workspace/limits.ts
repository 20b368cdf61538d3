/** The tools' limits, as docs/tools.md states them. */
const MB = 1024 * 1024;

/** The largest file that is read or changed as text. */
export const MAX_FILE_BYTES = 16 * MB;
/** A command that prints more is taken for one that will never stop. */
export const MAX_OUTPUT_BYTES = 64 * MB;
/** How much of one command's output goes to the screen as it comes. */
export const MAX_LIVE_CHARACTERS = MB;
/** What is kept on disk of one background process's output. */
export const MAX_PROCESS_LOG_BYTES = 8 * MB;
export const MAX_DIFF_CHARACTERS = 100_000;
export const MAX_LINE_CHARACTERS = 2000;

export const DEFAULT_COMMAND_SECONDS = 120;
export const MAX_COMMAND_SECONDS = 3600;
export const MAX_SEARCH_SECONDS = 30;

export function formatBytes(bytes: number): string {
  const [value, unit] = bytes < 1024 * MB ? [bytes / MB, 'MB'] : [bytes / 1024 / MB, 'GB'];
  return `${Number(value.toFixed(1))} ${unit}`;
}
