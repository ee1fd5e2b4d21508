import { html } from "hono/html";
import { printable } from "../domain/words.js";

export { html };
export type Html = ReturnType<typeof html>;
/** Whatever may stand in a template. Strings are escaped there. */
export type Content = Html | string | number | false | undefined | Content[];
export type Tone = "good" | "bad" | "warn" | "note" | "plain";

const ICONS = {
  brand: "M12 2.5 4 5.5v6c0 4.8 3.3 8.4 8 10 4.7-1.6 8-5.2 8-10v-6zM8.5 9.5h7M8.5 13h4.5",
  overview: "M4 4h7v9H4zM15 4h5v5h-5zM15 13h5v7h-5zM4 17h7v3H4z",
  activity: "M3 12h4l3-7 4 14 3-7h4",
  people:
    "M9 4.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7M2.5 20a6.5 5.5 0 0 1 13 0M16 5a3.3 3.3 0 0 1 0 6M18.5 15.5c1.8 1 3 2.6 3 4.5",
  access: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  rules: "M6 3h12v18H6zM9.5 8h5M9.5 12h5M9.5 16h3",
  switches: "M8 7h8a5 5 0 0 1 0 10H8A5 5 0 0 1 8 7zM16 10a2 2 0 1 0 0 4 2 2 0 0 0 0-4",
  setup: "M4 7h9M17 7h3M4 17h3M11 17h9M15 4.5v5M9 14.5v5",
  good: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M8 12.5l2.7 2.7L16 9.5",
  bad: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M9 9l6 6M15 9l-6 6",
  warn: "M12 4 2.5 20h19zM12 10v4.5M12 17.2v.1",
  plain: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 11v5.5M12 7.7v.1",
};
export type Icon = keyof typeof ICONS;

export const icon = (name: Icon, size = 20): Html =>
  html`<svg class="icon" width="${size}" height="${size}" viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`;

/** A name, id or reason that someone else wrote. It cannot reorder or hide what stands around it. */
export const written = (text: string): Html => html`<bdi>${printable(text)}</bdi>`;

/** A message that the commands also print, with what stands in `backticks` shown as code. It may quote a name. */
export const prose = (text: string): Content =>
  printable(text)
    .split("`")
    .map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part));

export const number = (value: number): string => value.toLocaleString("en-US");

export const counted = (value: number, one: string, many = `${one}s`): string =>
  `${number(value)} ${value === 1 ? one : many}`;

export function time(atMs: number, precision: "day" | "minutes" | "seconds" = "minutes"): Html {
  const iso = new Date(atMs).toISOString();
  const clock = precision !== "day" && ` ${iso.slice(11, precision === "seconds" ? 19 : 16)} UTC`;
  return html`<time datetime="${iso}">${iso.slice(0, 10)}${clock}</time>`;
}

/** Text to paste somewhere else. The script gives it a Copy button. */
export const command = (text: string): Html => html`<div class="command"><pre>${text}</pre></div>`;

export const joined = (items: Content[], separator = ", "): Content =>
  items.flatMap((item, index) => (index === 0 ? [item] : [separator, item]));

/** The address of a page. It is relative, so it stays in the session's path and in the chosen workspace. */
export function to(page: string, query: Record<string, string | number | undefined> = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? `${page}?${new URLSearchParams(Object.fromEntries(given))}` : page;
}

export const link = (href: string, label: Content, style = ""): Html =>
  html`<a href="${href}" class="${style}">${label}</a>`;

/** A link out of the console. An address from the store is not followed unless it is a web address. */
export const outward = (href: string, label: Content, style = ""): Content =>
  /^https?:\/\//.test(href)
    ? html`<a href="${href}" class="${style}" target="_blank" rel="noreferrer">${label}</a>`
    : label;

export const badge = (tone: Tone, label: Content): Html => html`<span class="badge ${tone}">${label}</span>`;

export const banner = (tone: Tone, title: Content, body?: Content): Html =>
  html`<div class="banner ${tone}" role="${tone === "bad" ? "alert" : "status"}">${icon(tone === "note" ? "plain" : tone)}<div><strong>${title}</strong>${body && html`<div>${body}</div>`}</div></div>`;

export const card = (title: Content, body: Content, more: { about?: Content; action?: Content } = {}): Html =>
  html`<section class="card">
    <div class="row spread"><div><h2>${title}</h2>${more.about && html`<small>${more.about}</small>`}</div>${more.action}</div>
    ${body}
  </section>`;

export const empty = (title: string, help: Content): Html =>
  html`<div class="empty"><strong>${title}</strong><p>${help}</p></div>`;

export const quiet = (text: string): Html => html`<p class="quiet">${text}</p>`;

/** A column without a name holds each row's buttons. `ifEmpty` is shown in place of a table without rows. */
export const table = (columns: string[], rows: Content[][], ifEmpty?: Content): Content =>
  (rows.length === 0 && ifEmpty) ||
  html`<table class="${columns.at(-1) === "" && "actions"}">
    <thead><tr>${columns.map((name) => html`<th scope="col">${name || html`<span class="unseen">Action</span>`}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${row.map((cell, index) => html`<td data-column="${columns[index]}"><div>${cell}</div></td>`)}</tr>`)}</tbody>
  </table>`;

export type Item = [body: Content, aside?: Content];

export const items = (rows: Item[], ifEmpty?: Content): Content =>
  (rows.length === 0 && ifEmpty) ||
  html`<ul class="items">${rows.map(([body, aside]) => html`<li><div>${body}</div>${aside}</li>`)}</ul>`;

export const bullets = (lines: Content[]): Html =>
  html`<ul class="bullets">${lines.map((line) => html`<li>${line}</li>`)}</ul>`;

export const facts = (rows: [term: string, value: Content][]): Html =>
  html`<dl class="facts">${rows.map(([term, value]) => html`<dt>${term}</dt><dd>${value}</dd>`)}</dl>`;
