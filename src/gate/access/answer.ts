import type { Outcome } from "../../domain/failure.js";
import { ok } from "../../domain/result.js";
import type { Zone } from "../../domain/zone.js";
import { fence, type QuotedText } from "../../quote/fence.js";
import { type Content, contentIn, type Optional, type Quoted, type Words } from "../../quote/words.js";
import { foreignSource } from "../context.js";
import { Boundary, type Handed } from "./boundary.js";
import type { ReadFile } from "./files.js";
import type { Reads } from "./reads.js";

/** A tool's description of its answer. */
export interface Answer {
  /** The parts of the first line, outside the fence. */
  header: Optional<Words>[];
  /** The lines inside the fence. */
  body: Optional<Quoted>[];
  /** The lines after the fence: what was left out, and how to go on. */
  notes?: Optional<Words>[];
  /** For an answer that shows times. */
  zone?: Zone;
  /** A file whose image goes with the text. */
  image?: ReadFile;
}

/** A tool's own logic. It chooses among the values that it is given, and returns an answer or a failure of the gate's. */
export type Choose<Given> = (given: Handed<Given>) => Promise<Handed<Outcome<Answer>>>;

/** Runs a tool, checks that what it returns was all made by the gate during this call, and makes the block. */
export async function blockChosenBy<Given>(
  reads: Reads,
  given: Given,
  choose: Choose<Given>,
): Promise<Outcome<QuotedText>> {
  const boundary = new Boundary();
  const chosen = await boundary.run<Given, Outcome<Answer>>(given, choose);
  const checked = <Value extends object>(value: Value): Value => {
    if (boundary.handedOut(value)) return value;
    throw new TypeError("A tool returned something that this call did not hand it.");
  };
  const inside = (pieces: Optional<Quoted>[]): Content[] => {
    const contents = pieces.flatMap((piece) => (piece ? contentIn(piece) : []));
    for (const { madeFrom } of contents) madeFrom.forEach(checked);
    return contents.filter(({ text }) => text !== "");
  };
  const outside = (pieces: Optional<Words>[]): string[] =>
    inside(pieces).map(({ text, isQuoted }) => {
      if (isQuoted) throw new TypeError("A tool put Slack's text outside the fence.");
      return text;
    });

  if (!chosen.ok) return { ok: false, error: checked(chosen.error) };
  const { header, body, notes = [], zone, image } = chosen.value;
  const { context } = reads.call;
  const first = reads.all[0]?.permission;
  const picture = image && checked(image).content;
  return ok(
    fence({
      header: outside(header),
      body: inside(body),
      notes: [...new Set(outside(notes))],
      zone: zone && checked(zone),
      platform: first && foreignSource(context, first.source.id)?.platform.name,
      images: picture?.kind === "image" ? [{ mimeType: picture.mimeType, bytes: picture.bytes }] : undefined,
    }),
  );
}
