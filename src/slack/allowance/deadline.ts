/** Even a caller who has almost no time left gives Slack this long to answer a lookup. */
export const LEAST_WAIT_MS = 1_500;

/** Resolves to `undefined` if `waitUntilMs` comes before `work` ends. The work itself goes on. */
export async function waitFor<T>(
  work: Promise<T>,
  waitUntilMs: number,
  leastMs = LEAST_WAIT_MS,
): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), Math.max(waitUntilMs - performance.now(), leastMs));
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}
