import { Readable } from "node:stream";
import { nameIn } from "../../admin/names.js";
import { listRequests, type Request } from "../../admin/requests.js";
import { textOf } from "../../admin/sentences.js";
import { type Told, tell } from "../../admin/story.js";
import { csvRow } from "../csv.js";
import { filterOf } from "../filter.js";
import type { Handler, Visit } from "../page.js";
import { activityPage } from "./activity.js";

const BATCH_REQUESTS = 500;

const COLUMNS: Record<string, (told: Told) => string | string[] | undefined> = {
  time: ({ atMs }) => new Date(atMs).toISOString(),
  person: ({ names, requester }) => nameIn(names, requester),
  asked_in: ({ names, place }) => nameIn(names, place),
  about: ({ names, channels }) => channels.map((id) => nameIn(names, id)),
  outcome: ({ ending }) => ending,
  what_happened: ({ sentence }) => textOf(sentence),
  remedy: ({ remedy }) => remedy && textOf(remedy),
  through: ({ opened }) => opened?.host,
  person_id: ({ requester }) => requester,
  asked_in_id: ({ place }) => place,
  about_ids: ({ channels }) => channels,
  rule: ({ rule }) => rule,
  task: ({ opened }) => opened?.task,
  run: ({ run }) => run,
};

const TYPES = { csv: "text/csv; charset=utf-8", json: "application/json" };

const rowOf = (told: Told): object =>
  Object.fromEntries(Object.entries(COLUMNS).map(([name, value]) => [name, value(told) ?? null]));

async function* fileOf(visit: Visit, requests: Request[], format: keyof typeof TYPES): AsyncIterable<string> {
  // Without the byte order mark, Excel reads the file in the system's own encoding.
  yield format === "csv" ? `\ufeff${csvRow(Object.keys(COLUMNS))}` : "[\n";
  for (let index = 0; index < requests.length; index += BATCH_REQUESTS) {
    const rows = (await tell(visit, requests.slice(index, index + BATCH_REQUESTS))).map(rowOf);
    if (format === "csv") yield rows.map((row) => csvRow(Object.values(row))).join("");
    else yield (index > 0 ? ",\n" : "") + rows.map((row) => JSON.stringify(row)).join(",\n");
  }
  if (format === "json") yield "\n]\n";
}

/** The rows of Activity under the same filter, from all of its pages. */
export const exportActivity: Handler = async (visit) => {
  const filter = await filterOf(visit);
  if (!filter) return activityPage(visit);
  const { requests, cutAtMs } = await listRequests(visit, filter);
  if (cutAtMs !== undefined) {
    const page = await activityPage(visit);
    return { ...page, about: "Nothing was exported, since the file would not have been whole." };
  }
  const format = visit.form.get("format") === "csv" ? "csv" : "json";
  const body = Readable.toWeb(Readable.from(fileOf(visit, requests, format), { objectMode: false }));
  const name = `readgate-activity-${new Date(visit.now()).toISOString().slice(0, 10)}.${format}`;
  const headers = { "content-type": TYPES[format], "content-disposition": `attachment; filename="${name}"` };
  return new Response(body as ReadableStream, { headers });
};
