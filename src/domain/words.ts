// How the tools, the commands and the console write numbers and other people's text.

export const count = (amount: number, one: string, many = `${one}s`): string =>
  `${amount} ${amount === 1 ? one : many}`;

/** One line that cannot move the cursor, recolour a terminal or reorder what stands around it. */
export const printable = (text: string): string =>
  text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");

/** Such as "3 minutes ago". */
export function ago(atMs: number, nowMs: number): string {
  const minutes = Math.floor((nowMs - atMs) / 60_000);
  if (minutes < 1) return "less than a minute ago";
  if (minutes < 120) return `${count(minutes, "minute")} ago`;
  return `${minutes < 48 * 60 ? count(Math.floor(minutes / 60), "hour") : count(Math.floor(minutes / 1440), "day")} ago`;
}

export const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
