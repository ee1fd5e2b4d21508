// What a Word paragraph or run inherits from its style, and the numbers that Word puts before list items.
import { attribute, child, descendants, type Element, MAX_LIST_LEVEL } from "./office.js";

const MAX_STYLE_DEPTH = 20;
const ROMAN = [
  " m mm mmm",
  " c cc ccc cd d dc dcc dccc cm",
  " x xx xxx xl l lx lxx lxxx xc",
  " i ii iii iv v vi vii viii ix",
];

/** The `w:val` of the child `name`. */
export const setting = (parent: Element | undefined, name: string): string | undefined =>
  attribute(child(parent, name), "val");

/** Whether the switch `name` is on, according to the first of `properties` that mentions it. */
export function isOn(properties: (Element | undefined)[], name: string): boolean {
  const nearest = properties.find((each) => child(each, name));
  return nearest !== undefined && !["0", "false", "off"].includes(setting(nearest, name) ?? "");
}

export const byAttribute = (elements: Element[], name: string): Map<string | undefined, Element> =>
  new Map(elements.map((element) => [attribute(element, name), element]));

/** The style `id`, and then each style that it is based on. */
export function styleChain(styles: Map<string | undefined, Element>, id: string | undefined): Element[] {
  const chain: Element[] = [];
  for (let style = styles.get(id); style && chain.length < MAX_STYLE_DEPTH; ) {
    chain.push(style);
    style = styles.get(setting(style, "basedOn"));
  }
  return chain;
}

function spelled(number: number, format = ""): string {
  let text = String(number);
  if (number < 1 || number > 3999) return text;
  if (format.endsWith("Letter")) text = String.fromCharCode(97 + ((number - 1) % 26)).repeat(Math.ceil(number / 26));
  if (format.endsWith("Roman")) {
    text = [...text.padStart(4, "0")].map((digit, at) => ROMAN[at]?.split(" ")[Number(digit)]).join("");
  }
  return format.startsWith("upper") ? text.toUpperCase() : text;
}

export class Numbering {
  readonly #lists: Map<string | undefined, Element>;
  readonly #definitions: Element[];
  /** The last number given at each level. Lists that share a definition count on from each other. */
  readonly #counts = new Map<Element, number[]>();
  /** A list's own starting number applies to its first item only. */
  readonly #restarted = new Set<Element>();

  constructor(root: Element | undefined) {
    this.#lists = byAttribute(descendants(root, "num"), "numId");
    this.#definitions = descendants(root, "abstractNum");
  }

  /** Counts the paragraph that has these `w:numPr`, its own first. Returns its bullet or number, if it has one. */
  next(properties: (Element | undefined)[]): { depth: number; label: string } | undefined {
    const nearest = (name: string): string | undefined => properties.map((each) => setting(each, name)).find(Boolean);
    const list = this.#lists.get(nearest("numId"));
    const definition = list && this.#definitionOf(list);
    if (!definition) return undefined;
    const depth = Math.min(Math.abs(Math.trunc(Number(nearest("ilvl")))) || 0, MAX_LIST_LEVEL);
    const atDepth = (parent: Element, name: string, at: number): Element | undefined =>
      descendants(parent, name).find((each) => attribute(each, "ilvl") === String(at));
    const level = (at: number): Element | undefined => atDepth(list, "lvl", at) ?? atDepth(definition, "lvl", at);
    const start = (at: number): number => Number(setting(level(at), "start") ?? 1);

    const counts = (this.#counts.get(definition) ?? []).slice(0, depth + 1);
    const override = atDepth(list, "lvlOverride", depth);
    const restart = override && !this.#restarted.has(override) ? setting(override, "startOverride") : undefined;
    if (override) this.#restarted.add(override);
    counts[depth] = restart ? Number(restart) : (counts[depth] ?? start(depth) - 1) + 1;
    this.#counts.set(definition, counts);

    const format = setting(level(depth), "numFmt");
    if (format === "none") return undefined;
    const pattern = format === "bullet" ? "-" : (setting(level(depth), "lvlText") ?? `%${depth + 1}.`);
    const label = pattern.replace(/%(\d)/g, (_field, digit: string) => {
      const at = Number(digit) - 1;
      return spelled(counts[at] ?? start(at), setting(level(at), "numFmt"));
    });
    return { depth, label };
  }

  #definitionOf(list: Element): Element | undefined {
    const own = this.#definitions.find((each) => attribute(each, "abstractNumId") === setting(list, "abstractNumId"));
    const style = setting(own, "numStyleLink");
    return style ? this.#definitions.find((each) => setting(each, "styleLink") === style) : own;
  }
}
