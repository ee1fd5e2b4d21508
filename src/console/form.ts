import { type Candidate, type PickKind, pickedText } from "../admin/find.js";
import { holdsCredential } from "../admin/input.js";
import { type Content, type Html, html, written } from "./html.js";

interface FieldOptions {
  help?: Content;
  placeholder?: string;
  type?: "date";
  /** Makes the field a picker. */
  pick?: PickKind;
  /** What is doubtful about a value that is accepted all the same. */
  warnings?: Content[];
}

/** Ends the name of the radio buttons that answer "which one?". A choice takes the place of what was typed. */
const CHOICE = "-choice";

/** What was typed, and what is wrong with it. Its fields are drawn from both, so a wrong value is not lost. */
export class Form {
  private readonly problems = new Map<string, Content[]>();
  private readonly candidates = new Map<string, Candidate[]>();
  private readonly values: URLSearchParams;

  constructor(values: URLSearchParams | Record<string, string> = {}) {
    this.values = new URLSearchParams(values);
    for (const [name, value] of [...this.values]) {
      if (name.endsWith(CHOICE)) this.set(name.slice(0, -CHOICE.length), value);
    }
    for (const [name, value] of [...this.values]) {
      if (!holdsCredential(value)) continue;
      const cleaned = value.replace(/\S+/g, (word) => (holdsCredential(word) ? "" : word));
      this.set(name, cleaned);
      this.reject(name, "That held a token or a key, which was taken out. The console never accepts one.");
    }
  }

  has(name: string): boolean {
    return this.values.has(name);
  }

  get names(): string[] {
    return [...new Set(this.values.keys())];
  }

  set(name: string, value: string): void {
    this.values.set(name, value);
  }

  get(name: string): string {
    return this.typed(name).trim();
  }

  /** The value with its white space, which can be part of a task's id. */
  typed(name: string): string {
    return this.values.get(name) ?? "";
  }

  pick(...names: string[]): Record<string, string> {
    return Object.fromEntries(names.map((name) => [name, this.typed(name)]));
  }

  reject(name: string, problem: Content, candidates: Candidate[] = []): undefined {
    this.candidates.set(name, candidates);
    this.problems.set(name, [...(this.problems.get(name) ?? []), problem]);
  }

  isWrong(name: string): boolean {
    return this.problems.has(name);
  }

  get valid(): boolean {
    return this.problems.size === 0;
  }

  input(name: string, label: string, options: FieldOptions = {}): Html {
    const control = html`<input ${this.attributes(name, options)} type="${options.type ?? "text"}" value="${this.typed(name)}" autocomplete="off" spellcheck="false">`;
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

  private attributes(name: string, { placeholder, pick }: FieldOptions): Html {
    const [first] = this.problems.keys();
    return html`id="${name}" name="${name}" aria-describedby="${name}-notes" ${placeholder && html`placeholder="${placeholder}"`} ${pick && html`data-pick="${pick}"`} ${this.isWrong(name) && html`aria-invalid="true"`} ${name === first && "autofocus"}`;
  }

  private field(name: string, label: string, { help, warnings }: FieldOptions, control: Html): Html {
    const choice = (one: Candidate): Html =>
      html`<label class="check"><input type="radio" name="${name + CHOICE}" value="${pickedText(one)}"><span>${written(one.name)}<small>${written(one.detail || one.id)}</small></span></label>`;
    const notes = [
      this.problems.get(name)?.map((problem) => html`<p class="problem">${problem}</p>`),
      this.candidates.get(name)?.map(choice),
      warnings?.map((warning) => html`<p class="flag">${warning}</p>`),
      help && html`<small>${help}</small>`,
    ];
    return html`<div class="field"><label for="${name}">${label}</label><div class="control">${control}</div><div id="${name}-notes">${notes}</div></div>`;
  }
}
