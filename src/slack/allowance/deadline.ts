/** Even a caller who will not wait gives Slack this long to answer one call. */
const LEAST_WAIT_MS = 1_500;

/** Waits for work that another caller started. Resolves to `undefined` if this caller's own time runs out first. */
export async function waitFor<T>(work: Promise<T>, waitUntilMs: number): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), Math.max(waitUntilMs - performance.now(), LEAST_WAIT_MS));
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}
