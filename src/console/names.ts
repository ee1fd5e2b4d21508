import { type Names, nameIn } from "../admin/names.js";
import type { Ending } from "../admin/requests.js";
import type { Said, Sentence } from "../admin/sentences.js";
import type { Author } from "../domain/controls.js";
import { USER_ID } from "../domain/facts.js";
import { badge, type Content, type Html, html, joined, number, type Tone, time, to, written } from "./html.js";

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

/** The names of the first `most` ids, and how many more there are. */
export const allNamed = (names: Names, ids: string[], most = ids.length): Content => [
  joined(ids.slice(0, most).map((id) => named(names, id))),
  ids.length > most && ` and ${number(ids.length - most)} more`,
];

export const namedWithId = (names: Names, id: string): Content => [
  named(names, id),
  nameIn(names, id) !== id && html` <code class="quiet">${id}</code>`,
];

/** A sentence as HTML, with its names as links. Backticks mark code in our own words, but not in a name. */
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

export const reasonOf = ({ reason }: Partial<Author>): Content =>
  reason ? html`<span class="long">${written(reason)}</span>` : html`<span class="quiet">No reason was given.</span>`;

/** Why a change was made, and under that by whom and when. */
export const whyAndWho = ({ by, atMs, reason }: Author): Content => [
  reasonOf({ reason }),
  html`<small>${by ? written(by) : "Author unknown"}${atMs > 0 && html` · ${time(atMs)}`}</small>`,
];
