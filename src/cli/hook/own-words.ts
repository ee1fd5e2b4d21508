/** An XML-like tag. Slack's own `<https://…>`, `<@U…>` and `<#C…>` do not begin with a tag's name, so they never match. */
const TAG = /<(\/?)([a-z_][\w.-]*(?::[a-z_][\w.-]*)?)(?:(?:\s[^<>]*)?\/>|(?=[\s>]))/gi;

/** Gemini CLI puts this line between the prompt and the files that it names with `@`. A file could forge any closing line. */
const REFERENCED_FILES = "--- Content from referenced files ---";

interface Wrapper {
  start: number;
  end: number;
  closed: boolean;
}

/**
 * The parts of the prompt that a host has wrapped in tags, in the order of their starts. A wrapper runs from the first
 * opening of its tag to the last closing, because what it wraps may hold a forged closing tag with a planted link behind it.
 */
function wrappersIn(prompt: string): Wrapper[] {
  const wrappers: Wrapper[] = [];
  const byName = new Map<string, Wrapper>();
  for (const { 0: tag, 1: closing, 2: written = "", index } of prompt.matchAll(TAG)) {
    const name = written.toLowerCase();
    const opened = byName.get(name);
    const end = index + tag.length;
    if (closing) {
      if (opened) Object.assign(opened, { end: prompt[end] === ">" ? end + 1 : end, closed: true });
    } else if (tag.endsWith("/>")) {
      wrappers.push({ start: index, end, closed: true });
    } else if (!opened) {
      const wrapper = { start: index, end: prompt.length, closed: false };
      byName.set(name, wrapper);
      wrappers.push(wrapper);
    }
  }
  return wrappers;
}

/** What the person typed: the prompt without the files, editor selections and terminal output that a host has added. */
export function ownWords(whole: string): string {
  const [prompt = ""] = whole.split(REFERENCED_FILES, 1);
  const kept: string[] = [];
  let from = 0;
  let scanned = 0;
  let hasSpoken = false;
  for (const { start, end, closed } of wrappersIn(prompt)) {
    hasSpoken ||= prompt.slice(Math.max(from, scanned), start).trim() !== "";
    scanned = start;
    // A tag that is never closed is a wrapper that was cut short, unless it stands among words, as in `Promise<string>`.
    if (!closed && (hasSpoken || start < from)) continue;
    if (start > from) kept.push(prompt.slice(from, start));
    from = Math.max(from, end);
  }
  return [...kept, prompt.slice(from)].join("\n");
}
