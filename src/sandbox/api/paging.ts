import { type ApiRequest, SlackError } from "./request.js";

export interface PageSizes {
  usual: number;
  most: number;
}

export function pageSize(
  { params, maxPageSize = Number.POSITIVE_INFINITY }: ApiRequest,
  { usual, most }: PageSizes,
): number {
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

/** One page of the items that `keep` accepts. No item is tested twice in a walk through all the pages. */
export function pageOf<T>(
  request: ApiRequest,
  sizes: PageSizes,
  all: Iterable<T>,
  keep: (item: T) => boolean = () => true,
): { items: T[]; response_metadata: { next_cursor: string } } {
  const size = pageSize(request, sizes);
  const from = Number(readCursor(request, "offset", /^\d{1,9}$/) ?? 0);
  const items: T[] = [];
  let position = -1;
  for (const item of all) {
    if (++position < from || !keep(item)) continue;
    if (items.length === size) return { items, response_metadata: { next_cursor: writeCursor("offset", position) } };
    items.push(item);
  }
  return { items, response_metadata: { next_cursor: "" } };
}
