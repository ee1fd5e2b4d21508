// Word, Excel and PowerPoint files are ZIPs of XML entries, which name each other through relationships.
import { posix } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { unzipSync } from "fflate";
import { SaxesParser } from "saxes";

/** Names have no namespace prefix, since writers choose their own. A relationship's id is always `r:id`. */
export interface Element {
  name: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  text: string;
}

interface Relationship {
  id: string;
  /** The last word of its type, such as `worksheet`. */
  type: string;
  /** An entry's path, or an address outside the file. */
  target: string;
}

/** The elements whose relationship is followed. */
const LINKING = new Set(["sheet", "hyperlink", "sldId", "hlinkClick"]);

/** The types of relationship that lead from a document or a slide to content that is not read. */
export const EMBEDDED_TYPES = ["chart", "chartEx", "diagramData", "oleObject", "package"];

export const MAX_LIST_LEVEL = 8;
const SMALL_ENTRY_BYTES = 200_000;

const localName = (name: string): string => name.slice(name.indexOf(":") + 1);

export const isTrue = (flag: string | undefined): boolean => flag === "1" || flag === "true";

/** An attribute whatever its prefix. Word gives one to all of its attributes. */
export function attribute(element: Element | undefined, name: string): string | undefined {
  for (const key in element?.attributes) if (localName(key) === name) return element.attributes[key];
  return undefined;
}

export const child = (parent: Element | undefined, name: string): Element | undefined =>
  parent?.children.find((element) => element.name === name);

/** The outermost descendants that have one of `names`, in document order. */
export const descendants = (parent: Element | undefined, ...names: string[]): Element[] =>
  (parent?.children ?? []).flatMap((element) =>
    names.includes(element.name) ? [element] : descendants(element, ...names),
  );

export class OfficeFile {
  /** By path in lower case. Each unpacking reads the ZIP's whole index, so the small entries are unpacked together. */
  readonly #entries = new Map<string, () => Uint8Array | undefined>();
  readonly #relationships = new Map<string, Relationship[]>();

  constructor(bytes: Uint8Array) {
    const small = unzipSync(bytes, {
      filter: ({ name, originalSize }) => {
        const read = (): Uint8Array | undefined =>
          small[name] ?? unzipSync(bytes, { filter: (entry) => entry.name === name })[name];
        this.#entries.set(name.replaceAll("\\", "/").toLowerCase(), read);
        return /\.(xml|rels)$/i.test(name) && originalSize <= SMALL_ENTRY_BYTES;
      },
    });
  }

  /**
   * Builds only the elements that have one of `names`, one at a time: a sheet can hold a million cells.
   * Returns the name of the entry's root element.
   */
  forEach(path: string, names: string[], visit: (element: Element) => void): string | undefined {
    const xml = this.#entries.get(path.toLowerCase())?.();
    if (xml === undefined) throw new Error("The file lacks an entry that it names.");
    const open: Element[] = [];
    let root: string | undefined;
    const parser = new SaxesParser({ position: false, xmlns: false });
    const addText = (text: string): void => {
      const element = open.at(-1);
      if (element) element.text += text;
    };
    parser.on("text", addText);
    parser.on("cdata", addText);
    parser.on("opentag", (tag) => {
      const name = localName(tag.name);
      root ??= name;
      if (open.length === 0 && !names.includes(name)) return;
      const { attributes } = tag;
      if (LINKING.has(name))
        attributes["r:id"] ??= Object.entries(attributes).find(([key]) => key.endsWith(":id"))?.[1] ?? "";
      const element = { name, attributes, children: [], text: "" };
      open.at(-1)?.children.push(element);
      open.push(element);
    });
    parser.on("closetag", () => {
      const element = open.pop();
      if (element && open.length === 0) visit(element);
    });
    parser.write(legacyHookDecode(xml)).close();
    return root;
  }

  /** Returns nothing if the entry is missing: some programs name parts, such as comments, that they never wrote. */
  all(path: string | undefined, ...names: string[]): Element[] {
    const found: Element[] = [];
    if (path !== undefined && this.#entries.has(path.toLowerCase()))
      this.forEach(path, names, (element) => found.push(element));
    return found;
  }

  /** The package's own relationships are those of the path "". */
  relationships(path: string): Relationship[] {
    const known = this.#relationships.get(path) ?? this.#readRelationships(path);
    this.#relationships.set(path, known);
    return known;
  }

  /** The path of the first entry that the one at `path` names under a type of relationship, such as `styles`. */
  targetOf(path: string, type: string): string | undefined {
    return this.relationships(path).find((each) => each.type === type)?.target;
  }

  /** The elements that have one of `names` in the entry that `targetOf` finds. */
  related(path: string, type: string, ...names: string[]): Element[] {
    return this.all(this.targetOf(path, type), ...names);
  }

  /** Where an element's `r:id` leads from the entry at `path`. */
  linkOf(path: string, element: Element | undefined): Relationship | undefined {
    return this.relationships(path).find(({ id }) => id === element?.attributes["r:id"]);
  }

  #readRelationships(path: string): Relationship[] {
    const folder = posix.dirname(path);
    const list = posix.join(folder, "_rels", `${posix.basename(path)}.rels`);
    return this.all(list, "Relationship").map(({ attributes: { Id = "", Type = "", Target = "", TargetMode } }) => ({
      id: Id,
      type: posix.basename(Type),
      target: TargetMode === "External" ? Target : posix.resolve("/", folder, Target).slice(1),
    }));
  }

  /** The path and root element of the workbook or presentation. It throws for another kind of file. */
  main(rootName: string): { path: string; root: Element } {
    const path = this.targetOf("", "officeDocument");
    const [root] = this.all(path, rootName);
    if (path === undefined || !root) throw new Error(`The file holds no ${rootName}.`);
    return { path, root };
  }
}
