import { randomUUID } from "node:crypto";
import type { Browsing, KnownWorkspace } from "../admin/browsing.js";
import type { Problem } from "../admin/problem.js";
import type { Form } from "./form.js";
import { type Content, card, facts, type Html, html, link, prose } from "./html.js";
import type { Redirect } from "./sessions.js";

/** One request of a manager who has a session. */
export interface Visit extends Browsing {
  /** The query of a GET, or the body of a POST. */
  form: Form;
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

/** The commands' messages follow a flag's name. Here they stand alone. */
export const sentence = (message: string): Content =>
  prose(`${message.charAt(0).toUpperCase()}${message.slice(1)}${/[.?]$/.test(message) ? "" : "."}`);

/** Puts each problem beside its field, or beside `otherwise` when the form has no field of that name. */
export function rejectAll(form: Form, problems: Problem[], fields: string[], otherwise: string): void {
  for (const { field, message } of problems) form.reject(fields.includes(field) ? field : otherwise, sentence(message));
}

export const reasonField = ({ form, by }: Visit): Html =>
  form.input("reason", "Reason", { help: `It is kept in the record of changes, under the name ${by}.` });

/** Every change that is made here has a reason. */
export function noteOf({ form, by }: Visit): { by: string; reason: string } {
  if (form.get("reason") === "") form.reject("reason", "Say why, for whoever reads the record later.");
  return { by, reason: form.get("reason") };
}

interface Confirmation {
  facts: [term: string, value: Content][];
  fields: Content;
  action: string;
  verb: string;
  style?: string;
}

/** The page that says what a change will do, and asks for its reason. */
export function confirmation(visit: Visit, frame: { section: Section; title: string }, asked: Confirmation): Page {
  const { fields, action, verb, style = "danger" } = asked;
  const buttons = html`<div class="row"><button class="${style}">${verb}</button>${link(frame.section, "Cancel", "button")}</div>`;
  const form = postForm(visit, action, [facts(asked.facts), fields, reasonField(visit), buttons]);
  return { ...frame, body: html`<div class="narrow">${card("Confirm", form)}</div>` };
}
