import type * as z from "zod";
import {
  type Answer,
  answer,
  byteLength,
  join,
  MAX_BODY_BYTES,
  type Optional,
  type Outcome,
  type Quoter,
  type ReadFile,
  say,
  type Toolkit,
  type Words,
} from "../../api.js";
import { TextPosition } from "../../fields.js";
import { Cursors } from "../../paging.js";
import { findPage } from "./find.js";
import { forwardPage, type TextPage, tailPage } from "./pages.js";

/** The rest is room for the line that names the file. */
const PAGE_BYTES = MAX_BODY_BYTES - 600;
/** How much is shown of a linked file that does not fit one block. The model can then choose to page, `find` or `tail`. */
const OPENING_BYTES = 4_000;

export interface FileQuery {
  find?: string;
  tail?: number;
  cursor?: string;
}

const cursorsOf = (
  slack: Toolkit,
  { info }: ReadFile,
  { find, tail }: FileQuery,
): Cursors<z.infer<typeof TextPosition>> => new Cursors(slack, TextPosition, "file", info.id, find, tail !== undefined);

const versionOf = (content: { version: string }): number => Number.parseInt(content.version, 16);

function pageAt(text: string, { find, tail }: FileQuery, position: number): TextPage {
  if (find !== undefined) return findPage(text, find, tail, position, PAGE_BYTES);
  return tail === undefined ? forwardPage(text, position, PAGE_BYTES) : tailPage(text, tail, position, PAGE_BYTES);
}

/** The file's name, with `parts` of its text under it. */
function described(
  quote: Quoter,
  title: Words,
  file: ReadFile,
  notes: Optional<Words>[],
  parts: TextPage["parts"] = [],
): Answer {
  const remark = quote.fileRemark(file);
  return {
    header: [title, quote.permalink(file)],
    body: [quote.title(file.conversation), quote.fileHeading(file), ...parts.map((part) => quote.fileText(file, part))],
    notes: ["reason" in file.content ? join([say.contentsNotRead, remark], " ") : remark, ...notes],
  };
}

/** The answer of `slack_file`. */
export async function fileAnswer(slack: Toolkit, file: ReadFile, query: FileQuery): Promise<Outcome<Answer>> {
  const { content } = file;
  const quote = await slack.quoter();
  if (content.kind === "image") return answer({ ...described(quote, say.file, file, [say.imageFollows]), image: file });
  if (content.kind !== "text") return answer(described(quote, say.file, file, []));
  if (content.text === "") return answer(described(quote, say.file, file, [say.fileIsEmpty]));

  const cursors = cursorsOf(slack, file, query);
  const position = cursors.read(query.cursor);
  if (!position.ok) return position;
  const version = versionOf(content);
  const [at, seenVersion] = position.value ?? [0, version];
  if (seenVersion !== version) return slack.fail("textChanged");
  const { parts, summary, next } = pageAt(content.text, query, at);
  const isOpening = at === 0 && query.find === undefined && query.tail === undefined;
  const closing = summary && next !== undefined ? cursors.note(summary, [next, version]) : summary;
  return answer(described(quote, say.file, file, [closing && isOpening && say.fileShortcuts, closing], parts));
}

/** The answer for a file that the requester linked. It is text alone, since a host appends it to a turn. */
export async function linkedFileAnswer(slack: Toolkit, file: ReadFile): Promise<Outcome<Answer>> {
  const { content } = file;
  const quote = await slack.quoter();
  const shown = (notes: Optional<Words>[], parts?: TextPage["parts"]): Outcome<Answer> =>
    answer(described(quote, say.referencedFile, file, notes, parts));
  if (content.kind !== "text") return shown([content.kind === "image" && say.howToSeeImage]);
  const { text } = content;
  if (text === "") return shown([say.fileIsEmpty]);
  const { parts, summary, next } = forwardPage(text, 0, byteLength(text) <= PAGE_BYTES ? PAGE_BYTES : OPENING_BYTES);
  if (next === undefined) return shown([], parts);
  const cursor = cursorsOf(slack, file, {}).write([next, versionOf(content)]);
  return shown([say.fileShortcuts, join([summary, say.continueFile(cursor)], " ")], parts);
}
