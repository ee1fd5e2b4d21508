// The one boundary between the gate and a tool. Every value that goes to a tool, or comes from one, crosses here.
import type { Failure } from "../../domain/failure.js";
import type { Message } from "../../domain/message.js";
import type { Fault } from "../../domain/result.js";
import { isPiece, type Quoted } from "../../quote/words.js";

/** A failure as a tool holds it. The class exists only as a type, which no literal or spread can match. */
declare class OpaqueFailure {
  private readonly opaque: never;
  readonly code: Failure["code"];
  readonly retryAfterSeconds?: number;
  readonly fault?: Readonly<Fault>;
}

/** What a message says stays in the gate, where secrets are not yet masked. A tool can have it only as masked text. */
const WITHHELD = ["body", "bodyWithoutFiles", "previews", "digest", "extrasDigest"] as const;
const WITHHELD_KEYS: ReadonlySet<string> = new Set(WITHHELD);

/** A value as a tool holds it: read-only at every depth, and so are the results of its methods. */
export type Handed<T> = unknown extends T
  ? T
  : T extends Quoted | string | number | boolean | null | undefined
    ? T
    : T extends Failure
      ? OpaqueFailure
      : T extends Promise<infer Value>
        ? Promise<Handed<Value>>
        : T extends (...args: infer Args) => infer Value
          ? (...args: { [At in keyof Args]: Handed<Args[At]> }) => Handed<Value>
          : T extends Message
            ? Handed<Omit<T, (typeof WITHHELD)[number]>>
            : { readonly [Key in keyof T]: Handed<T[Key]> };

type Members = Record<string, unknown>;

const EMPTY = Object.freeze([]);

const isObject = (value: unknown): value is Members => typeof value === "object" && value !== null && !isPiece(value);

function ended(): never {
  throw new TypeError("A tool used a value from a call that has ended.");
}

/** V8 frees a getter only in a full collection. So a getter reaches the call only through a list, which is then emptied. */
function getterVia(list: (() => unknown)[], get: () => unknown): () => unknown {
  const at = list.push(get) - 1;
  return () => (list[at] ?? ended)();
}

/**
 * A tool never holds one of the gate's own objects. It holds frozen copies, whose methods call back through here.
 * So it can change nothing, and the gate can tell a value that it handed out from one that the tool made up or kept
 * from another call.
 */
export class Boundary {
  readonly #copies = new Map<object, Members>();
  readonly #originals = new Map<object, object>();
  /** What the tool made up. It does not count as handed out, even if a method of the gate's returns it. */
  readonly #madeUp = new Set<object>();
  /** What the gate itself threw. These may be logged, unlike an error that a tool made. */
  readonly #errors: unknown[] = [];
  readonly #getters: (() => unknown)[] = [];
  #isOpen = true;

  /** Runs a tool's own logic on `given`. Afterwards, the methods of all that it was handed no longer work. */
  async run<Given, Chosen>(given: Given, tool: (given: Handed<Given>) => Promise<Handed<Chosen>>): Promise<Chosen> {
    try {
      return this.#take(await tool(this.#hand(given) as Handed<Given>)) as Chosen;
    } catch {
      throw this.#errors[0] ?? new Error("A tool threw an error. It is left out here, since it could hold Slack text.");
    } finally {
      this.#isOpen = false;
      this.#getters.length = 0;
    }
  }

  handedOut(value: object): boolean {
    return this.#copies.has(value) && !this.#madeUp.has(value);
  }

  #hand(value: unknown): unknown {
    if (!isObject(value)) return value;
    if (Array.isArray(value)) return value.length > 0 ? Object.freeze(value.map((item) => this.#hand(item))) : EMPTY;
    if (value instanceof Promise) {
      return value.then(
        // What arrives after the call has been recorded would have no marker, so the tool never gets it.
        (result) => (this.#isOpen ? this.#hand(result) : new Promise(() => {})),
        (error) => this.#rethrow(error),
      );
    }
    // These cannot be frozen, and no tool needs them.
    if (value instanceof Map || value instanceof Set || ArrayBuffer.isView(value)) return undefined;
    return this.#copies.get(value) ?? this.#copy(value);
  }

  /** An object's own fields, and its class's methods and getters. Its `#private` fields stay behind. */
  #copy(original: Members): object {
    const copy: Members = {};
    this.#copies.set(original, copy);
    this.#originals.set(copy, original);
    for (const key in original) if (!WITHHELD_KEYS.has(key)) copy[key] = this.#handMember(original, original[key]);
    for (let type = Object.getPrototypeOf(original); type !== Object.prototype; type = Object.getPrototypeOf(type)) {
      for (const key of Object.getOwnPropertyNames(type)) {
        if (key in copy) continue;
        const read = (): unknown => this.#call(() => original[key]);
        if (Object.getOwnPropertyDescriptor(type, key)?.get) {
          Object.defineProperty(copy, key, { get: getterVia(this.#getters, read) });
        } else copy[key] = this.#handMember(original, original[key]);
      }
    }
    return Object.freeze(copy);
  }

  #handMember(owner: object, member: unknown): unknown {
    if (typeof member !== "function") return this.#hand(member);
    return (...args: unknown[]) => this.#call(member.bind(owner, ...args.map((each) => this.#take(each))));
  }

  #call(work: () => unknown): unknown {
    if (!this.#isOpen) ended();
    try {
      return this.#hand(work());
    } catch (error) {
      return this.#rethrow(error);
    }
  }

  #rethrow(error: unknown): never {
    this.#errors.push(error);
    throw new Error("The gate could not finish this step.");
  }

  /** A copy becomes its original again. Anything else becomes plain data, so no code of a tool's runs in the gate. */
  #take(value: unknown): unknown {
    if (typeof value === "function") throw new TypeError("A tool gave the gate a function.");
    if (!isObject(value)) return value;
    if (Array.isArray(value)) return Array.from(value, (item) => this.#take(item));
    const original = this.#originals.get(value);
    if (original) return original;
    const data: Members = {};
    for (const key of Object.keys(value)) if (key !== "__proto__") data[key] = this.#take(value[key]);
    this.#madeUp.add(data);
    return data;
  }
}
