import * as z from "zod";
import type { FileContent } from "../../domain/message.js";
import { tableRow } from "../../extract/table.js";
import type { Api } from "../api.js";
import { NextCursor } from "../paging.js";
import { Cell, cellText } from "./cell.js";
import { type Loading, MAX_RENDERED_BYTES, rendered } from "./content.js";
import { type Column, needing, type SlackFile } from "./info.js";

const ROWS_PER_PAGE = 500;
const MAX_ROWS = 5000;
/** Slack may send fewer rows than were asked for. */
const MAX_PAGES = 50;

const ItemsResponse = z.object({
  items: z.array(z.object({ fields: z.array(Cell).default([]) })),
  response_metadata: NextCursor,
  // Slack's reference shows the cursor here, and its other methods put it in the metadata.
  next_cursor: z.string().nullish(),
});

const columnId = (cell: Cell): string => cell.column_id ?? cell.key ?? "";

/** The schema's columns, then any that only rows have: subtasks bring their own. */
function columnsOf(file: SlackFile, rows: Cell[][]): Column[] {
  const columns = new Map((file.list_metadata?.schema ?? []).map((column) => [column.id, column]));
  for (const cell of rows.flat()) {
    const id = columnId(cell);
    if (!columns.has(id)) columns.set(id, { id, key: cell.key });
  }
  return [...columns.values()];
}

function toTable(columns: Column[], rows: Cell[][], hasMore: boolean): FileContent {
  const header = tableRow(columns.map(({ id, key, name }) => name ?? key ?? id));
  const lines: string[] = [];
  let textBytes = Buffer.byteLength(header);
  for (const row of rows) {
    const cells = new Map(row.map((cell) => [columnId(cell), cell]));
    const line = tableRow(columns.map((column) => cellText(cells.get(column.id), column)));
    textBytes += Buffer.byteLength(line) + 1;
    if (textBytes > MAX_RENDERED_BYTES) break;
    lines.push(line);
  }
  const text = [header, ...lines].join("\n");
  if (!hasMore && lines.length === rows.length) return { kind: "text", text };
  return { kind: "text", text, omitted: `Rows after the first ${lines.length} were left out. Open the list in Slack.` };
}

/** A fault on any page fails the read: the digest and the caller's paging need the same rows every time. */
export async function loadList(api: Api, file: SlackFile): Loading {
  const rows: Cell[][] = [];
  let cursor: string | undefined;
  for (let page = 0; page < MAX_PAGES && rows.length < MAX_ROWS; page++) {
    const params = { list_id: file.id, limit: ROWS_PER_PAGE, cursor };
    const answer = needing("lists:read", await api.call("slackLists.items.list", params, ItemsResponse));
    if (!answer.ok) return answer;
    for (const { fields } of answer.value.items) rows.push(fields);
    cursor = answer.value.response_metadata ?? (answer.value.next_cursor || undefined);
    if (cursor === undefined) break;
  }
  return rendered(toTable(columnsOf(file, rows), rows, cursor !== undefined));
}
