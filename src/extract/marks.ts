// How every format shows text whose look changes its meaning.

/** A stretch of text with one look. */
export interface TextRun {
  text: string;
  /** Such as "hidden" or "deleted by Sam". The text is shown as `[label: text]`. */
  label?: string;
  isStruck?: boolean;
  isRaised?: boolean;
}

/** Splits `items` wherever `keyOf` changes between neighbours. */
export function stretches<Item>(items: Item[], keyOf: (item: Item) => unknown): [Item, ...Item[]][] {
  const groups: [Item, ...Item[]][] = [];
  for (const item of items) {
    const last = groups.at(-1);
    if (last && keyOf(last[0]) === keyOf(item)) last.push(item);
    else groups.push([item]);
  }
  return groups;
}

/** Spaces at either end stay outside the marks, and blank text gets none. */
function enclosed(open: string, text: string, close: string): string {
  const inner = text.trim();
  return inner === "" ? text : text.replace(inner, () => open + inner + close);
}

export const labelled = (label: string | undefined, text: string): string =>
  label ? enclosed(`[${label}: `, text, "]") : text;

export const image = (description = ""): string => labelled("image", description) || "[image]";

export const byAuthor = (what: string, author: string | undefined): string => (author ? `${what} by ${author}` : what);

/** Puts `^` before a raised number, or ten to the sixth would read as 106. The raised letters of "1st" need no mark. */
function withPowers(runs: TextRun[]): string {
  const parts = stretches(runs, (run) => !run.isRaised).map((same) => {
    const text = same.map((run) => run.text).join("");
    return same[0].isRaised && /^[-−+]?\d|^[-−+]$/.test(text) ? `^${text}` : text;
  });
  return parts.join("");
}

function withStrikes(runs: TextRun[]): string {
  return stretches(runs, (run) => !run.isStruck)
    .map((same) => (same[0].isStruck ? enclosed("~~", withPowers(same), "~~") : withPowers(same)))
    .join("");
}

/** Neighbouring runs with the same look share one mark, since editors split a word into several runs. */
export function markedText(runs: TextRun[]): string {
  const filled = runs.filter((run) => run.text !== "");
  return stretches(filled, (run) => run.label || "")
    .map((same) => labelled(same[0].label, withStrikes(same)))
    .join("");
}
