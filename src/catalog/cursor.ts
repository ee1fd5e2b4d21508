import { deflateRawSync, inflateRawSync } from "node:zlib";
import * as z from "zod";
import { failed, type Outcome } from "../domain/failure.js";
import { sha256 } from "../domain/hash.js";
import { ok } from "../domain/result.js";
import { TS } from "../domain/ts.js";

const MAX_POSITION_BYTES = 100_000;

export const CursorTs = z.string().regex(TS);
export const CursorOffset = z.int().nonnegative();

/**
 * A cursor holds a position and nothing else. The source always comes from the call's own arguments, and passes
 * the scope and the policy again, so a forged cursor gains nothing. Its tag only catches one used with other arguments.
 */
export class Cursors<T> {
  private readonly tag: string;

  constructor(
    private readonly shape: z.ZodType<T>,
    ...subject: unknown[]
  ) {
    this.tag = sha256(JSON.stringify(subject)).slice(0, 6);
  }

  /** Deflated, since a position in many channels repeats itself, and a model pays for a cursor twice. */
  write(position: T): string {
    return deflateRawSync(this.tag + JSON.stringify(position)).toString("base64url");
  }

  read(cursor: string | undefined): Outcome<T | undefined> {
    if (!cursor) return ok(undefined);
    const position = this.shape.safeParse(unpack(cursor, this.tag));
    return position.success
      ? ok(position.data)
      : failed("invalid_arguments", "cursor: pass it unchanged, with the arguments of the call that gave it.");
  }

  /** The closing line of a partial result. */
  note(leftOut: string, position: T): string {
    return `${leftOut} Continue with cursor ${this.write(position)}`;
  }
}

function unpack(cursor: string, tag: string): unknown {
  try {
    const text = inflateRawSync(Buffer.from(cursor, "base64url"), { maxOutputLength: MAX_POSITION_BYTES }).toString();
    return text.startsWith(tag) ? JSON.parse(text.slice(tag.length)) : undefined;
  } catch {
    return undefined;
  }
}
