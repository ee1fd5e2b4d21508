import { type Ending, endingOf } from "../admin/activity.js";
import type { Names } from "../admin/names.js";
import type { Author } from "../domain/controls.js";
import type { AuditEntry } from "../domain/run.js";
import { badge, type Content, type Html, html, type Tone, time, written } from "./html.js";

const OFF_SLACK = new Map([
  ["direct", "the person alone"],
  ["internal", "the company"],
  ["external", "outsiders"],
  ["directory", "the directory"],
]);

export const TONES: Record<Ending, Tone> = { allowed: "good", refused: "bad", delayed: "warn" };

export const capital = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** A person or a place by name, or by id where no name is known. Anyone can take another's name, so the id is its title. */
export function named(names: Names, id: string): Content {
  const { name, label, kind } = names.get(id) ?? {};
  if (name)
    return html`<span title="${id}">${written(name)}${label && html` <span class="quiet">(${label})</span>`}</span>`;
  if (/^D[A-Z0-9]+$/.test(id) || kind === "group_dm")
    return html`<span title="${id}">a ${kind === "group_dm" && "group "}DM</span>`;
  return OFF_SLACK.get(id) ?? html`<code>${written(id)}</code>`;
}

/** The same, with the id in view. */
export const namedWithId = (names: Names, id: string): Content =>
  names.get(id)?.name ? html`${named(names, id)} <code class="quiet">${id}</code>` : html`<code>${written(id)}</code>`;

export const endingBadge = (entry: Pick<AuditEntry, "outcome" | "rule">): Html =>
  badge(TONES[endingOf(entry)], capital(endingOf(entry)));

export const authorLine = ({ by, atMs }: Author): Html =>
  html`<small>${by ? written(by) : "Author unknown"}${atMs > 0 && html` · ${time(atMs)}`}</small>`;

export const reasonOf = ({ reason }: Partial<Author>): Content =>
  reason ? html`<span class="long">${written(reason)}</span>` : html`<span class="quiet">No reason was given.</span>`;
