const pending: (() => unknown)[] = [];

/** Has `work` done when the test ends. What was asked for last is done first. */
export function afterTest(work: () => unknown): void {
  pending.push(work);
}

export async function cleanUp(): Promise<void> {
  const work = pending.pop();
  try {
    await work?.();
  } finally {
    if (work) await cleanUp();
  }
}
