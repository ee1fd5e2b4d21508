import { Readable } from "node:stream";
import { type Decision, decisions, exported } from "../../admin/audit.js";
import { csvRow } from "../csv.js";
import { filterOf } from "../filter.js";
import type { Handler } from "../page.js";
import { activityPage } from "./activity.js";

const COLUMNS = `time workspace task run requester host tool source destination outcome rule messages unknown_links
  masked_secrets duration_ms receipt permalink message_links file`.split(/\s+/);

async function* csvOf(batches: AsyncIterable<Decision[]>): AsyncIterable<string> {
  // Without the byte order mark, Excel reads the file in the system's own encoding.
  yield `\ufeff${csvRow(COLUMNS)}`;
  for await (const batch of batches) {
    yield batch
      .map(exported)
      .map((row) => csvRow(COLUMNS.map((column) => row[column])))
      .join("");
  }
}

async function* jsonOf(batches: AsyncIterable<Decision[]>): AsyncIterable<string> {
  let separator = "";
  yield "[";
  for await (const batch of batches) {
    yield `${separator}\n${batch.map((decision) => JSON.stringify(exported(decision))).join(",\n")}`;
    separator = ",";
  }
  yield "\n]\n";
}

const FORMATS = {
  csv: { type: "text/csv; charset=utf-8", write: csvOf },
  json: { type: "application/json", write: jsonOf },
};

/** All that match, oldest first, read as the browser takes them. */
export const exportActivity: Handler = async (visit) => {
  const filter = await filterOf(visit);
  if (!filter) return activityPage(visit);
  // Once the download has begun, a store that does not open can no longer be explained.
  await visit.installation.store();
  const format = visit.form.get("format") === "csv" ? "csv" : "json";
  const { type, write } = FORMATS[format];
  const body = Readable.toWeb(Readable.from(write(decisions(visit.installation, filter)), { objectMode: false }));
  const name = `readgate-activity-${new Date(visit.now()).toISOString().slice(0, 10)}.${format}`;
  const headers = { "content-type": type, "content-disposition": `attachment; filename="${name}"` };
  return new Response(body as ReadableStream, { headers });
};
