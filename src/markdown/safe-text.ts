// The link check: makes each link that is not known inert, and leaves the rest of the text as it was typed.
import { type Address, addressesWithin, SLACK_LINK } from "./bare-links.js";
import { type FoundLink, findLinks } from "./links.js";

export interface CheckedLinks {
  /** The unknown links of the text as it came. */
  unknownLinks: string[];
  /** The text, with each unknown link made inert. */
  safeText: string;
}

export interface LinkJudge {
  /** Those of `urls` that were written by a source or the requester, or that lead to something which the task has read. */
  knownAmong(urls: string[]): Promise<Set<string>>;
  isTrusted(url: string): boolean;
}

interface Edit {
  index: number;
  end: number;
  text: string;
}

/** An edit can change how the rest is parsed, so the text is checked again until nothing is left to change. */
const MAX_ROUNDS = 6;

/** GitHub leaves only these marks out of a link that they follow. It would send any other to the link's site. */
const LEFT_OUT = /^[.,;:!?'"*_~)]*/;

/** `https[://]example[.]com/a`: still legible, but no link. The space keeps a new bracket from opening a Markdown target. */
const inert = (url: string): string => url.replace(/:?\/\/|[.:@\\]|&(?=#|\w+;)/g, "[$&]").replace(/\](?=[(:])/g, "] ");

const spaceAt = (index: number): Edit => ({ index, end: index, text: " " });

function inertEdits(text: string, link: FoundLink): Edit[] {
  const { form, index, opener = index } = link;
  const end = form === "bare" ? index + link.url.length : link.end;
  const broken = { index, end, text: inert(text.slice(index, end)) };
  // With its address broken, a target or an attribute would still be a relative link.
  if (form === "target") return [spaceAt(opener), broken];
  return form === "attribute" ? [{ index: opener, end: opener + 1, text: "[=]" }, broken] : [broken];
}

/** Keeps a renderer from taking what follows a known address, which the model chose freely, as part of it. */
function endingEdits({ form, index, end, readings, label, runsOnAt, inCode }: FoundLink, known: string): Edit[] {
  if (inCode) return [];
  if (runsOnAt !== undefined) return [spaceAt(runsOnAt)];
  if (label !== undefined && !SLACK_LINK.test(known)) {
    // To Markdown, the label of Slack's `<url|label>` is part of the address.
    const target = /[\s()]/.test(known) ? `<${known}>` : known;
    return [
      { index: index - 1, end: end + label.length + 2, text: `[${label.replace(/[[\]\\`]/g, "\\$&")}](${target})` },
    ];
  }
  const ending = index + known.length + (LEFT_OUT.exec(readings[0].slice(known.length))?.[0].length ?? 0);
  return form === "bare" && ending < end ? [spaceAt(ending)] : [];
}

/** An edit that overlaps an earlier one is left to the next round. */
function edited(text: string, edits: Edit[]): string {
  let result = "";
  let at = 0;
  for (const edit of edits.toSorted((one, other) => one.index - other.index)) {
    if (edit.index < at) continue;
    result += text.slice(at, edit.index) + edit.text;
    at = edit.end;
  }
  return result + text.slice(at);
}

async function checkOnce(
  text: string,
  { knownAmong, isTrusted }: LinkJudge,
): Promise<{ unknown: FoundLink[]; edits: Edit[] }> {
  const links = findLinks(text);
  const within = (link: FoundLink): Address[] => (link.form === "bare" ? addressesWithin(link) : []);
  const asked = [...links, ...links.flatMap(within)].flatMap(({ readings }) => readings);
  const known = asked.length > 0 ? await knownAmong([...new Set(asked)]) : new Set();
  const unknown: FoundLink[] = [];
  const edits = links.flatMap((link) => {
    const reading = link.readings.find((url) => known.has(url) || isTrusted(url));
    if (reading === undefined || (link.runsOnAt !== undefined && !link.inCode)) unknown.push(link);
    if (reading !== undefined) return endingEdits(link, reading);
    // Japanese, a table or `'s` can follow a known URL with no space. A space behind the URL keeps the citation. A trusted
    // address is not cut in this way, because any start of it is trusted too, and would lead to another page.
    const cited = within(link).filter(({ readings }) => readings.some((url) => known.has(url)));
    return cited.length > 0
      ? cited.map(({ index, readings }) => spaceAt(index + readings[0].length))
      : inertEdits(text, link);
  });
  return { unknown, edits };
}

/** Checking `safeText` again changes nothing. */
export async function makeLinksSafe(text: string, judge: LinkJudge): Promise<CheckedLinks> {
  let safeText = text;
  let unknownLinks: string[] = [];
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const { unknown, edits } = await checkOnce(safeText, judge);
    if (round === 0) unknownLinks = [...new Set(unknown.map(({ url }) => url))];
    if (edits.length === 0) return { unknownLinks, safeText };
    safeText = edited(safeText, edits);
  }
  // Only a text that was built to defeat the check gets here. It keeps no link at all.
  const withoutAttributes = inert(text).replaceAll("=", "[=]");
  return { unknownLinks, safeText: withoutAttributes.replace(/\](?=[(:])/g, "] ") };
}
