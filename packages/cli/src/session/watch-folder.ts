import { watch } from 'node:fs';

/** Calls `onChange` when anything in a folder changes, and returns the function that stops it. */
export function watchFolder(dir: string, onChange: () => void): () => void {
  let stop: () => void;
  const poll = () => {
    const timer = setInterval(onChange, 250);
    stop = () => clearInterval(timer);
  };
  try {
    const watcher = watch(dir, onChange).once('error', poll);
    stop = () => watcher.close();
  } catch {
    // The system's watches are used up, or this file system has none.
    poll();
  }
  return () => stop();
}
