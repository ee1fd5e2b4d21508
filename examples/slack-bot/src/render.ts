import type { types } from "@slack/bolt";

/** Escaped, this still fits the 50 sections that a message may have. */
const MAX_ANSWER_CHARACTERS = 12_000;
const MAX_SECTION_CHARACTERS = 3_000;
const MAX_LINK_CHARACTERS = 1_500;
const MAX_PREVIEW_CHARACTERS = 200;

/** It ends no later than readgate takes a link to end, so it holds nothing that was not checked. */
const LINK = /(https?:\/\/(?:[^\s<>|()[\]]|\([^\s<>|()[\]]*\))+(?<![.,;:!?'"`*_~]))/i;
const WORD = /\S{1,200}|\s/gu;

export const shortened = (answer: string): string =>
  answer.length > MAX_ANSWER_CHARACTERS
    ? `${answer.slice(0, MAX_ANSWER_CHARACTERS)}\n(The answer was cut here. Ask for the rest.)`
    : answer;

/** Without `<`, no text can be a mention or a labelled link. */
const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const plain = (text: string): string => escaped(text).replace(/@(?=channel|here|everyone)/gi, "@\u200b");

function sections(checked: string): string[] {
  const pieces = checked.split(LINK).flatMap((part, index) => {
    const isLink = index % 2 === 1 && escaped(part).length <= MAX_LINK_CHARACTERS;
    return isLink ? `<${escaped(part)}>` : (part.match(WORD) ?? []).map(plain);
  });
  const texts = [""];
  for (const piece of pieces) {
    if ((texts.at(-1) + piece).length > MAX_SECTION_CHARACTERS) texts.push("");
    texts[texts.length - 1] += piece;
  }
  return texts.filter((text) => text.trim() !== "");
}

/**
 * A message for text that `checkPublication` gave back. Slack would link even a bare `example.com` by itself, so that is
 * switched off with `verbatim`, and each URL that is still whole is linked by hand.
 */
export function render(checked: string): { text: string; blocks: types.SectionBlock[] } {
  // For notifications. It has no `verbatim`, so nothing in it may look like an address.
  const preview = [...checked].slice(0, MAX_PREVIEW_CHARACTERS).join("");
  return {
    text: plain(preview).replace(/[.:](?=\S)/g, "$& "),
    blocks: sections(checked).map((text) => ({ type: "section", text: { type: "mrkdwn", text, verbatim: true } })),
  };
}
