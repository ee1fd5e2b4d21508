import { randomUUID } from "node:crypto";
import type { Browsing } from "../admin/browsing.js";
import { BadValue, type ChangeNote } from "../admin/input.js";
import type { KnownWorkspace } from "../admin/workspaces.js";
import { capital } from "../domain/words.js";
import type { Form } from "./form.js";
import { type Content, card, facts, type Html, html, link, prose } from "./html.js";
import type { Redirect } from "./sessions.js";

/** One request of a manager who has a session. */
export interface Visit extends Browsing {
  /** The query of a GET, or the body of a POST. */
  form: Form;
  isPost: boolean;
  workspaces: KnownWorkspace[];
  /** The author of every change. */
  by: string;
  formToken: string;
}

export type Section = "overview" | "activity" | "people" | "access" | "rules" | "switches" | "setup";

export interface Page {
  section?: Section;
  title: string;
  about?: Content;
  actions?: Content;
  body: Content;
  status?: 404 | 503;
}

export type Handler = (visit: Visit) => Promise<Page | Redirect | Response>;

/** `form_id` tells a form that is sent twice from one that is filled in anew. */
export const postForm = ({ formToken }: Pick<Visit, "formToken">, action: string, body: Content): Html =>
  html`<form class="stack" method="post" action="${action}"><input type="hidden" name="form_token" value="${formToken}"><input type="hidden" name="form_id" value="${randomUUID()}">${body}</form>`;

/** Makes a sentence of a message that the commands print after a flag's name. */
export const asSentence = (message: string): Content => prose(`${capital(message)}${/[.?]$/.test(message) ? "" : "."}`);

export const reasonField = ({ form, by }: Visit): Html =>
  form.input("reason", "Reason", { help: `It is kept in the record of changes, under the name ${by}.` });

type Change = (note: ChangeNote) => Promise<Redirect>;

/**
 * Makes a change, if the form is in order and gives a reason. Otherwise it returns `undefined`, and the form says what is
 * wrong. A `BadValue` is shown beside the reason, unless it is about one of the form's `fields`.
 */
export async function tryChange(
  { form, by }: Visit,
  change: Change,
  fields: string[] = [],
): Promise<Redirect | undefined> {
  const reason = form.get("reason");
  if (reason === "") form.reject("reason", "Say why, for whoever reads the record later.");
  try {
    return form.valid ? await change({ by, reason }) : undefined;
  } catch (cause) {
    if (!(cause instanceof BadValue)) throw cause;
    // If another manager applied rules first, the preview that follows shows their changes, so no field is at fault.
    if (cause.field === "basedOn") return undefined;
    return form.reject(fields.includes(cause.field) ? cause.field : "reason", asSentence(cause.message));
  }
}

interface Confirmation {
  section: Section;
  title: string;
  facts: [term: string, value: Content][];
  fields: Content;
  action: string;
  verb: string;
  style?: string;
  change: Change;
}

/** A GET says what the change will do, and asks for its reason. A POST makes the change, or asks again. */
export async function confirmation(visit: Visit, asked: Confirmation): ReturnType<Handler> {
  const { section, title, fields, action, verb, style = "danger", change } = asked;
  const done = visit.isPost && (await tryChange(visit, change));
  if (done) return done;
  const buttons = html`<div class="row"><button class="${style}">${verb}</button>${link(section, "Cancel", "button")}</div>`;
  const form = postForm(visit, action, [facts(asked.facts), fields, reasonField(visit), buttons]);
  return { section, title, body: html`<div class="narrow">${card("Confirm", form)}</div>` };
}
