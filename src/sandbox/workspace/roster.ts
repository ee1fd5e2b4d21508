/** A set in insertion order that can also be paged by position. */
export class Roster<T> {
  readonly #set = new Set<T>();
  #list: T[] | undefined;

  get size(): number {
    return this.#set.size;
  }

  get list(): readonly T[] {
    this.#list ??= [...this.#set];
    return this.#list;
  }

  has(item: T): boolean {
    return this.#set.has(item);
  }

  add(item: T): void {
    if (this.#set.has(item)) return;
    this.#set.add(item);
    this.#list?.push(item);
  }

  delete(item: T): void {
    if (this.#set.delete(item)) this.#list = undefined;
  }
}
