import {
  type Answer,
  answer,
  type FileSection,
  type FileText,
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
import * as z from "../../shapes.js";
import { Cursors } from "../common/paging.js";
import { findPage } from "./find.js";
import { forwardPage, HEADING_BYTES, type TextPage, tailPage } from "./pages.js";

/** The rest is room for the line that names the file. */
const PAGE_BYTES = MAX_BODY_BYTES - 600;
/** How much is shown of a linked file that does not fit one block. The model can then choose to page, `find` or `tail`. */
const OPENING_BYTES = 4_000;

export interface FileQuery {
  find?: string;
  tail?: number;
  path?: string;
  cursor?: string;
}

const cursorsOf = (
  slack: Toolkit,
  { info }: ReadFile,
  { find, tail, path }: FileQuery,
): Cursors<z.infer<typeof z.TextPosition>> =>
  new Cursors(slack, z.TextPosition, "file", info.id, find, tail !== undefined, path);

const versionOf = (content: { version: string }): number => Number.parseInt(content.version, 16);

const pathAdvice = (text: FileText): Words | false => text.sections.length > 2 && say.howToPickPath;

/** The files of an archive that have this path, or else those whose path ends with it. */
function sectionsNamed({ sections }: FileText, path: string): FileSection[] {
  const exact = sections.filter(({ name }) => name === path);
  return exact.length > 0 ? exact.slice(0, 1) : sections.filter(({ name }) => name?.endsWith(`/${path}`));
}

/** A page of the whole text, or of `only` one file in an archive. */
async function pageAt(
  whole: FileText,
  only: FileSection | undefined,
  query: FileQuery,
  position: number,
): Promise<TextPage> {
  const { find, tail } = query;
  const maxBytes = PAGE_BYTES - (whole.sections.length > 1 ? HEADING_BYTES : 0);
  if (find !== undefined) return findPage(whole, only ? [only] : whole.sections, { find, tail }, position, maxBytes);
  const [text, start] = only ? [only.read(), only.start] : [whole, 0];
  const page = tail === undefined ? forwardPage(text, position, maxBytes) : tailPage(text, tail, position, maxBytes);
  return { ...page, parts: page.parts.map(({ from, to }) => ({ from: start + from, to: start + to })) };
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
    body: [quote.title(file.conversation), quote.fileHeading(file), ...quote.fileText(file, parts)],
    notes: ["reason" in file.content ? join([say.contentsNotRead, remark], " ") : remark, ...notes],
  };
}

/** The answer of `slack_file`. */
export async function fileAnswer(slack: Toolkit, file: ReadFile, query: FileQuery): Promise<Outcome<Answer>> {
  const { content } = file;
  const quote = await slack.quoter();
  if (content.kind === "image") return answer({ ...described(quote, say.file, file, [say.imageFollows]), image: file });
  if (content.kind !== "text") return answer(described(quote, say.file, file, []));
  if (content.text.length === 0) return answer(described(quote, say.file, file, [say.fileIsEmpty]));

  const cursors = cursorsOf(slack, file, query);
  const position = cursors.read(query.cursor);
  if (!position.ok) return position;
  const version = versionOf(content);
  const [at, seenVersion] = position.value ?? [0, version];
  if (seenVersion !== version) return slack.fail("textChanged");
  const [section, another] = query.path ? sectionsNamed(content.text, query.path) : [];
  if (query.path && (!section || another)) return slack.fail("noSuchPath");
  const { parts, summary, next } = await pageAt(content.text, section, query, at);
  const isOpening = at === 0 && query.find === undefined && query.tail === undefined;
  const closing = summary && next !== undefined ? cursors.note(summary, [next, version]) : summary;
  const advice = closing ? [isOpening && say.fileShortcuts, !section && pathAdvice(content.text)] : [];
  return answer(described(quote, say.file, file, [...advice, closing], parts));
}

/** The answer for a file that the requester linked. It is text alone, since a host appends it to a turn. */
export async function linkedFileAnswer(slack: Toolkit, file: ReadFile): Promise<Outcome<Answer>> {
  const { content } = file;
  const quote = await slack.quoter();
  const shown = (notes: Optional<Words>[], parts?: TextPage["parts"]): Outcome<Answer> =>
    answer(described(quote, say.referencedFile, file, notes, parts));
  if (content.kind !== "text") return shown([content.kind === "image" && say.howToSeeImage]);
  const { text } = content;
  if (text.length === 0) return shown([say.fileIsEmpty]);
  const { parts, summary, next } = forwardPage(text, 0, text.byteLength <= PAGE_BYTES ? PAGE_BYTES : OPENING_BYTES);
  if (next === undefined) return shown([], parts);
  const cursor = cursorsOf(slack, file, {}).write([next, versionOf(content)]);
  return shown([say.fileShortcuts, pathAdvice(text), join([summary, say.continueFile(cursor)], " ")], parts);
}
