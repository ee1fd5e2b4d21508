/** Numbers from 0 up to 1. The same seed gives the same sequence. */
export function seededRandom(seed: number): () => number {
  let state = seed >>> 0;
  return () => {
    // A counter, scrambled by MurmurHash3's finalizer.
    state = (state + 0x9e3779b9) >>> 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

const MEDIAN_MS = 150;
const SLOW_MS = 1500;
/** 2% of a normal distribution lies more than this many standard deviations above its mean. */
const TOP_2_PERCENT = 2.0537;
const SIGMA = Math.log(SLOW_MS / MEDIAN_MS) / TOP_2_PERCENT;

/** Log-normal delays in milliseconds, with a median of 150 and 2% over 1,500. */
export function latencyTail(seed: number): () => number {
  const random = seededRandom(seed);
  return () => {
    const normal = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
    return MEDIAN_MS * Math.exp(SIGMA * normal);
  };
}
