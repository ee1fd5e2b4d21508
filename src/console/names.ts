import { type Names, nameIn } from "../admin/names.js";
import type { Ending } from "../admin/requests.js";
import type { Said, Sentence } from "../admin/sentences.js";
import type { Author } from "../domain/controls.js";
import { USER_ID } from "../domain/facts.js";
import { badge, type Content, type Html, html, joined, type Tone, time, to, written } from "./html.js";

export const ENDING_WORDS: Record<Ending, [tone: Tone, label: string]> = {
  allowed: ["good", "Allowed"],
  private: ["note", "Answered privately"],
  shared: ["note", "Private, then shared"],
  refused: ["bad", "Refused"],
  delayed: ["warn", "Told to try again"],
};

export const endingBadge = (ending: Ending): Html => badge(...ENDING_WORDS[ending]);

/** A name that leads to the person's or the channel's page. Anyone can take another's name, so the id is its title. */
function nameLink(id: string, name: string): Content {
  const page = USER_ID.test(id) ? "person" : /^[CG][A-Z0-9]+$/.test(id) && "channel";
  return page ? html`<a class="name" href="${to(page, { id })}" title="${id}">${written(name)}</a>` : written(name);
}

export const named = (names: Names, id: string): Content => nameLink(id, nameIn(names, id));

export const allNamed = (names: Names, ids: string[]): Content => joined(ids.map((id) => named(names, id)));

export const namedWithId = (names: Names, id: string): Content => [
  named(names, id),
  nameIn(names, id) !== id && html` <code class="quiet">${id}</code>`,
];

/** Only our own words can open or close a piece of code: a backtick in a name stays a backtick. */
export function worded(sentence: Sentence): Content {
  const pieces: Content[][] = [[]];
  for (const part of sentence) {
    const [same, ...further] = typeof part === "string" ? part.split("`") : [nameLink(part.id, part.name)];
    pieces.at(-1)?.push(same);
    pieces.push(...further.map((text) => [text]));
  }
  return pieces.map((piece, index) => (index % 2 === 1 ? html`<code>${piece}</code>` : piece));
}

export const withRemedy = ({ sentence, remedy }: Said): Content => [
  worded(sentence),
  remedy && html`<small>${worded(remedy)}</small>`,
];

export const authorLine = ({ by, atMs }: Author): Html =>
  html`<small>${by ? written(by) : "Author unknown"}${atMs > 0 && html` · ${time(atMs)}`}</small>`;

export const reasonOf = ({ reason }: Partial<Author>): Content =>
  reason ? html`<span class="long">${written(reason)}</span>` : html`<span class="quiet">No reason was given.</span>`;
