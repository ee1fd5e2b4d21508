import { holdsCredential } from "../admin/author.js";
import { type Content, type Html, html } from "./html.js";

interface FieldOptions {
  help?: Content;
  placeholder?: string;
  /** The id of a `datalist`. */
  suggestions?: string;
}

/** What was typed, and what is wrong with it. Its fields are drawn from both, so a wrong value is not lost. */
export class Form {
  private readonly problems = new Map<string, Content[]>();
  private readonly values: URLSearchParams;

  constructor(values: URLSearchParams | Record<string, string> = {}) {
    this.values = new URLSearchParams(values);
    for (const [name, value] of [...this.values]) {
      if (!holdsCredential(value)) continue;
      this.values.delete(name);
      this.reject(name, "That held a token or a key, so it was cleared. The console never takes one.");
    }
  }

  get(name: string): string {
    return this.typed(name).trim();
  }

  /** With its white space, which is part of a task's id. */
  typed(name: string): string {
    return this.values.get(name) ?? "";
  }

  pick(...names: string[]): Record<string, string> {
    return Object.fromEntries(names.map((name) => [name, this.typed(name)]));
  }

  reject(name: string, problem: Content): undefined {
    this.problems.set(name, [...(this.problems.get(name) ?? []), problem]);
  }

  isWrong(name: string): boolean {
    return this.problems.has(name);
  }

  get valid(): boolean {
    return this.problems.size === 0;
  }

  input(name: string, label: string, options: FieldOptions = {}): Html {
    const list = options.suggestions && html`list="${options.suggestions}"`;
    const control = html`<input ${this.attributes(name, options)} ${list} value="${this.typed(name)}" autocomplete="off" spellcheck="false">`;
    return this.field(name, label, options, control);
  }

  lines(name: string, label: string, options: FieldOptions = {}): Html {
    const rows = Math.min(Math.max(this.typed(name).split("\n").length + 1, 3), 12);
    // A browser drops a line break that directly follows the tag, so one is given for it to drop.
    const control = html`<textarea ${this.attributes(name, options)} rows="${rows}" spellcheck="false">\n${this.typed(name)}</textarea>`;
    return this.field(name, label, options, control);
  }

  select(name: string, label: string, choices: Record<string, string>, options: FieldOptions = {}): Html {
    const listed = Object.entries(choices).map(
      ([value, text]) => html`<option value="${value}" ${value === this.get(name) && "selected"}>${text}</option>`,
    );
    return this.field(name, label, options, html`<select ${this.attributes(name, options)}>${listed}</select>`);
  }

  checkbox(name: string, label: Content, help: Content): Html {
    return html`<label class="check"><input type="checkbox" name="${name}" ${this.get(name) !== "" && "checked"}><span>${label}<small>${help}</small></span></label>`;
  }

  hidden(...names: string[]): Content {
    return names.map((name) => html`<input type="hidden" name="${name}" value="${this.typed(name)}">`);
  }

  private attributes(name: string, { placeholder }: FieldOptions): Html {
    const [first] = this.problems.keys();
    return html`id="${name}" name="${name}" aria-describedby="${name}-notes" ${placeholder && html`placeholder="${placeholder}"`} ${this.isWrong(name) && html`aria-invalid="true"`} ${name === first && "autofocus"}`;
  }

  private field(name: string, label: string, { help }: FieldOptions, control: Html): Html {
    const problems = this.problems.get(name)?.map((problem) => html`<p class="problem">${problem}</p>`);
    return html`<div class="field"><label for="${name}">${label}</label>${control}<div id="${name}-notes">${problems}${help && html`<small>${help}</small>`}</div></div>`;
  }
}

export const suggestions = (id: string, values: string[]): Html =>
  html`<datalist id="${id}">${values.map((value) => html`<option value="${value}"></option>`)}</datalist>`;
