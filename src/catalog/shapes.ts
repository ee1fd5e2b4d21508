// The part of zod that a tool may use, to describe its cursors. With all of zod, it could change how errors are worded.
import { int, string, tuple } from "zod";
import { isTs } from "../domain/ts.js";

export { array, type infer, int, literal, string, tuple, union, type ZodType } from "zod";

export const CursorTs = string().refine(isTs);
export const CursorOffset = int().nonnegative();
/** An offset into a long text, and the tag of the text as it was then. */
export const TextPosition = tuple([CursorOffset, CursorOffset]);
