import { DAY_MS } from "./dates.js";

const OFFSET = /GMT([+-])(\d\d):(\d\d)/;
const LAST_MS = Date.UTC(9999, 0);

const twoDigits = (number: number): string => (number < 10 ? `0${number}` : `${number}`);

function offsetFormat(timeZone: string): Intl.DateTimeFormat | undefined {
  try {
    return new Intl.DateTimeFormat("en", { timeZone, hour: "numeric", timeZoneName: "longOffset" });
  } catch {
    // A zone that this Node does not know: times fall back to UTC, and the block says so.
    return undefined;
  }
}

/** A requester's clock. */
export class Zone {
  readonly name: string;
  readonly #format: Intl.DateTimeFormat | undefined;
  /** The UTC day last asked about, with its offset unless the clocks change on it. */
  #last: { day: number; offsetMs?: number } | undefined;

  constructor(name: string | undefined) {
    this.#format = name === undefined ? undefined : offsetFormat(name);
    this.name = (this.#format && name) ?? "UTC";
  }

  /** `2026-09-15 15:26`. */
  stamp(atMs: number): string {
    if (!(atMs >= 0 && atMs < LAST_MS)) return "????-??-?? ??:??";
    const wall = new Date(atMs + this.#offsetMs(atMs));
    const date = `${wall.getUTCFullYear()}-${twoDigits(wall.getUTCMonth() + 1)}-${twoDigits(wall.getUTCDate())}`;
    return `${date} ${twoDigits(wall.getUTCHours())}:${twoDigits(wall.getUTCMinutes())}`;
  }

  /** The instant at which this zone's clocks show what UTC's show at `wallMs`. Of two, the first; of none, the next. */
  instant(wallMs: number): number {
    const before = this.#offsetMs(wallMs - DAY_MS);
    const after = this.#offsetMs(wallMs + DAY_MS);
    return wallMs - ([before, after].find((offset) => this.#offsetMs(wallMs - offset) === offset) ?? before);
  }

  /** Messages come in order and ICU is slow, so it is asked twice a day instead of once a message. */
  #offsetMs(atMs: number): number {
    const day = Math.floor(atMs / DAY_MS);
    if (this.#last?.day !== day) {
      const [first, final] = [day * DAY_MS, (day + 1) * DAY_MS - 1].map((edgeMs) => this.#askOffsetMs(edgeMs));
      this.#last = { day, offsetMs: first === final ? first : undefined };
    }
    return this.#last.offsetMs ?? this.#askOffsetMs(atMs);
  }

  #askOffsetMs(atMs: number): number {
    const [, sign, hours, minutes] = OFFSET.exec(this.#format?.format(atMs) ?? "") ?? [];
    return sign === undefined ? 0 : Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  }
}
