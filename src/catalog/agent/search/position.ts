// Where a search stands between two calls. The cursor holds all of it, so any replica can go on.
import * as z from "zod";
import { CursorTs } from "../../cursor.js";
import { PAGE_MESSAGES } from "../../older-threads.js";
import { MAX_PAGES, MAX_THREADS } from "../../wide.js";

export const START = 0;
export const DONE = 1;

/** How far back a reading has come: not begun, finished, or the ts at which it goes on. */
export type Mark = typeof START | typeof DONE | string;

/** One channel's scan. Its top level and its threads go on apart, so that threads never hold the top level back. */
export interface Progress {
  top: Mark;
  threads: Mark;
  /** How many of the threads in the `span` messages from that mark have been opened, the likeliest first. */
  opened: number;
  /** 0 for one page. */
  span: number;
  /** The last call's reading had more matches than it could show, so the same reading is made again. */
  again?: { messages: number; threads: number; shown: number };
}

export const FINISHED: Progress = { top: DONE, threads: DONE, opened: 0, span: 0 };

export const isFinished = ({ top, threads }: Progress): boolean => top === DONE && threads === DONE;

export const pagesFor = (messages: number): number => Math.max(1, Math.ceil(messages / PAGE_MESSAGES));

export interface Position {
  /** Kept, so that an age such as `7d` does not slide. */
  oldest?: string;
  latest?: string;
  /** The newest ts that the scan reads, so that new posts do not shift what it has counted. */
  until?: string;
  /** Absent when the search does not use Slack's index. A ts is that of the last hit shown. */
  index?: Mark;
  /** Tells whether the list of channels is still the same. */
  tag: string;
  channels: Progress[];
}

const MarkShape = z.union([z.literal([START, DONE]), CursorTs]);
const Count = z.int().nonnegative();
const Messages = Count.max(MAX_PAGES * PAGE_MESSAGES + 1);
const OptionalTs = CursorTs.nullable();

const Packed = z.tuple([
  OptionalTs,
  OptionalTs,
  OptionalTs,
  MarkShape.nullable(),
  z.string(),
  z.array(
    z.tuple([MarkShape, MarkShape, Count, Messages, z.tuple([Messages, Count.max(MAX_THREADS), Count]).optional()]),
  ),
]);
export type PackedPosition = z.infer<typeof Packed>;
export { Packed as PositionShape };

/** Lists, since field names would be most of the cursor. */
export const pack = ({ oldest, latest, until, index, tag, channels }: Position): PackedPosition => [
  oldest ?? null,
  latest ?? null,
  until ?? null,
  index ?? null,
  tag,
  channels.map(({ top, threads, opened, span, again }) =>
    again ? [top, threads, opened, span, [again.messages, again.threads, again.shown]] : [top, threads, opened, span],
  ),
];

export const unpack = ([oldest, latest, until, index, tag, channels]: PackedPosition): Position => ({
  oldest: oldest ?? undefined,
  latest: latest ?? undefined,
  until: until ?? undefined,
  index: index ?? undefined,
  tag,
  channels: channels.map(([top, threads, opened, span, again]) => ({
    top,
    threads,
    opened,
    span,
    again: again && { messages: again[0], threads: again[1], shown: again[2] },
  })),
});
