import { type ApiRequest, SlackError } from "./request.js";

export interface PageSizes {
  usual: number;
  most: number;
}

export function pageSize({ params, maxPageSize }: ApiRequest, { usual, most }: PageSizes): number {
  const asked = Math.floor(Number(params.limit));
  return Math.min(asked > 0 ? asked : usual, most, maxPageSize);
}

export const writeCursor = (kind: string, value: string | number): string =>
  Buffer.from(`${kind}:${value}`).toString("base64");

export function readCursor({ params }: ApiRequest, kind: string, form: RegExp): string | undefined {
  if (!params.cursor) return undefined;
  const value = Buffer.from(params.cursor, "base64")
    .toString()
    .slice(kind.length + 1);
  if (!form.test(value) || writeCursor(kind, value) !== params.cursor) throw new SlackError("invalid_cursor");
  return value;
}

/** One page of the lists laid end to end. `keep` filters as it goes, so a whole walk visits each item once. */
export function pageOf<T>(
  request: ApiRequest,
  sizes: PageSizes,
  lists: readonly (readonly T[])[],
  keep: (item: T, list: number) => boolean = () => true,
): { items: T[]; response_metadata: { next_cursor: string } } {
  const size = pageSize(request, sizes);
  const from = Number(readCursor(request, "offset", /^\d{1,9}$/) ?? 0);
  const items: T[] = [];
  let passed = 0;
  for (const [which, list] of lists.entries()) {
    for (let index = Math.max(0, from - passed); index < list.length; index++) {
      const item = list[index];
      if (item === undefined || !keep(item, which)) continue;
      if (items.length === size) {
        return { items, response_metadata: { next_cursor: writeCursor("offset", passed + index) } };
      }
      items.push(item);
    }
    passed += list.length;
  }
  return { items, response_metadata: { next_cursor: "" } };
}
