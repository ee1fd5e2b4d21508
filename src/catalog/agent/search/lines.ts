import { compareTs } from "../../../domain/ts.js";
import { contentOf, titleOf, type View } from "../../../quote/message.js";
import { fitLines } from "../../../quote/text.js";
import { type BodyLine, lineOf, type MessageLine, underDates } from "../../../quote/transcript.js";
import { excerptOf, fold } from "../../words.js";
import { groupBy, type Hit, threadOf } from "./ranking.js";

export type HitLine = MessageLine & { hit: Hit };

/** As many of the hits as fit, from the first, each cut to the part around its match. */
export function fitHits(hits: Hit[], terms: string[], view: View, maxBytes: number): HitLine[] {
  // A phrase that was found across marks is placed by its words.
  const sought = [...terms, ...terms.flatMap((term) => term.match(/\S+/g) ?? [])].map(fold);
  const lines = hits.map((hit) => {
    const { source, message } = hit;
    const content = contentOf(message, view);
    const folded = fold(content);
    const excerpt = excerptOf(
      content,
      sought.find((term) => folded.includes(term)),
    );
    const entry = { message, permalink: source.permalink(message), whole: true, excerpt };
    return { ...lineOf(entry, view), hit };
  });
  const titled = lines.map(({ hit, day, text }) => [titleOf(hit.source.conversation), day, text].join("\n"));
  return lines.slice(0, fitLines(titled, maxBytes).length);
}

/** Under their channels, in the order of each one's best hit. A thread's hits stand together, as they were written. */
export function groupedLines(lines: HitLine[]): BodyLine[] {
  return groupBy(lines, ({ hit }) => hit.source.id).flatMap((own) => {
    const threads = groupBy(own, ({ hit }) => threadOf(hit));
    const inOrder = threads.flatMap((thread) => thread.sort((a, b) => compareTs(a.hit.message.id, b.hit.message.id)));
    return [...own.slice(0, 1).map(({ hit }) => titleOf(hit.source.conversation)), ...underDates(inOrder)];
  });
}
