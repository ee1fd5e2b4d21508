import { deflateRawSync, inflateRawSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { Cursors } from "../../src/catalog/agent/common/paging.js";
import { CursorOffset, CursorTs } from "../../src/catalog/shapes.js";
import { checkBounds, windowHeader, windowOf, within } from "../../src/domain/window.js";
import { Zone } from "../../src/domain/zone.js";
import { readCursor, writeCursor } from "../../src/gate/access/cursor.js";
import { Toolkit } from "../../src/gate/access/toolkit.js";

const NOW = Date.parse("2026-10-25T12:00Z");
const berlin = new Zone("Europe/Berlin");
const ts = (time, fraction = "000000") => `${Date.parse(`${time}Z`) / 1000}.${fraction}`;

test.each([
  ["1700000000.000100", "1700000000.000100"],
  ["1700000000", "1700000000.000000"],
  ["0999999999.5", "999999999.500000"],
  ["0", "0.000000"],
  ["30s", ts("2026-10-25T11:59:30")],
  ["90m", ts("2026-10-25T10:30")],
  ["12h", ts("2026-10-25T00:00")],
  ["7d", ts("2026-10-18T12:00")],
  ["2w", ts("2026-10-11T12:00")],
  ["7days", ts("2026-10-18T12:00")],
  ["3 hours ago", ts("2026-10-25T09:00")],
  ["last 2 weeks", ts("2026-10-11T12:00")],
  ["past week", ts("2026-10-18T12:00")],
  ["a week ago", ts("2026-10-18T12:00")],
  ["an hour ago", ts("2026-10-25T11:00")],
  ["last 1 M", ts("2026-09-25T12:00")],
  ["1M", ts("2026-09-25T12:00")],
  ["999999w", "0.000000"],
  ["2026-09-15T10:30", ts("2026-09-15T08:30")],
  ["2026-09-15 10:30:15.25", ts("2026-09-15T08:30:15", "250000")],
  ["2026-09-15T10:30Z", ts("2026-09-15T10:30")],
  ["2026-09-15T10:30:00-07:00", ts("2026-09-15T17:30")],
  ["2026-09-15T10:30+0530", ts("2026-09-15T05:00")],
  ["9999-01-01T00:00", "9999999999.000000"],
])("the bound %s is the ts %s", (text, wanted) => {
  expect(checkBounds({ oldest: text, latest: text }, NOW).ok).toBe(true);
  expect(windowOf({ oldest: text, latest: text }, berlin, NOW).value).toEqual({ oldest: wanted, latest: wanted });
});

test.each([
  ["2026-09-15", "2026-09-14T22:00", "2026-09-15T21:59:59"],
  ["Today", "2026-10-24T22:00", "2026-10-25T22:59:59"],
  ["yesterday", "2026-10-23T22:00", "2026-10-24T21:59:59"],
  [" 2026-09", "2026-08-31T22:00", "2026-09-30T21:59:59"],
  ["Monday", "2026-10-18T22:00", "2026-10-19T21:59:59"],
  ["sun", "2026-10-24T22:00", "2026-10-25T22:59:59"],
  ["last sunday", "2026-10-17T22:00", "2026-10-18T21:59:59"],
  ["a day ago", "2026-10-23T22:00", "2026-10-24T21:59:59"],
  ["2 days ago", "2026-10-22T22:00", "2026-10-23T21:59:59"],
  ["this week", "2026-10-18T22:00", "2026-10-25T22:59:59"],
  ["last_week", "2026-10-11T22:00", "2026-10-18T21:59:59"],
  ["last month", "2026-08-31T22:00", "2026-09-30T21:59:59"],
  ["this year", "2025-12-31T23:00", "2026-12-31T22:59:59"],
  ["december", "2025-11-30T23:00", "2025-12-31T22:59:59"],
  ["Sept 15th", "2026-09-14T22:00", "2026-09-15T21:59:59"],
  ["3 May 2024", "2024-05-02T22:00", "2024-05-03T21:59:59"],
])("%s is whole days of the requester's", (text, oldest, latest) => {
  expect(windowOf({ oldest: text, latest: text }, berlin, NOW).value).toEqual({
    oldest: ts(oldest),
    latest: ts(latest, "999999"),
  });
});

test.each([
  "",
  "soon",
  "2026",
  "20260915",
  "7",
  "7x",
  "-7d",
  "week",
  "next week",
  "february 30",
  "3 may 4",
  "2026-02-30T10:00",
  "x1700000000",
  "1700000000000",
  "1700000000.1234567",
  "2026-02-30",
  "2026-13-01",
  "2026-09-15T25:00",
  "2026-09-15x",
  "constructor",
])("the bound %j is refused under its field's name", (text) => {
  for (const edge of ["oldest", "latest"]) {
    const message = `${edge}: expected a ts, an ISO date, month or time, now, today, a weekday, last week, or an age such as 7d.`;
    expect(checkBounds({ [edge]: text }, NOW).error).toEqual({ code: "invalid_arguments", message });
  }
});

test("now leaves the end open, and a weekday as the end comes after the start", () => {
  const wednesday = Date.parse("2026-10-21T12:00Z");
  const bounds = { oldest: "monday", latest: "friday" };
  const window = windowOf(bounds, berlin, wednesday).value;
  expect(windowHeader(bounds, window, berlin, wednesday)).toEqual([
    "2026-10-19 00:00 to 2026-10-23 23:59",
    "today is Wednesday 2026-10-21",
  ]);
  expect(windowHeader({ oldest: "2026-10-19" }, window, berlin, wednesday)).toHaveLength(1);
  expect(windowOf({ oldest: "now", latest: "Now" }, berlin, NOW).value).toEqual({ oldest: ts("2026-10-25T12:00") });
});

test("a window holds both its bounds", () => {
  const window = { oldest: "9.000001", latest: "10.000000" };
  expect(["9.000000", "9.000001", "10.000000", "10.000001"].map((at) => within(at, window))).toEqual([
    false,
    true,
    true,
    false,
  ]);
  expect(within("5.000000", {})).toBe(true);
});

const slack = { readCursor, writeCursor: (...args) => writeCursor(...args, ["x", ""]), fail: Toolkit.prototype.fail };
const cursors = (subject) => new Cursors(slack, z.tuple([CursorTs, CursorOffset]), subject);

test("a cursor gives back its position, to its own subject alone", () => {
  const cursor = cursors("a").write(["1.000000", 2]);
  expect(cursors("a").read(cursor).value).toEqual(["1.000000", 2]);
  const message = "cursor: pass it unchanged, with the arguments of the call that gave it.";
  expect(cursors("b").read(cursor).error).toEqual({ code: "invalid_arguments", message });
  for (const bad of [cursor.slice(0, -3), cursors("a").write(["x", 2]), cursors("a").write(["1.000000", -1])])
    expect(cursors("a").read(bad).ok).toBe(false);
  for (const none of [undefined, ""]) expect(cursors("a").read(none)).toEqual({ ok: true, value: undefined });
});

test("arbitrary cursors and bounds are read or refused, and never throw", () => {
  const tagged = fc.oneof(fc.json(), fc.string({ unit: "binary" })).map((text) => {
    const tag = inflateRawSync(Buffer.from(cursors("a").write(["", 0]), "base64url")).subarray(0, 6);
    return deflateRawSync(tag + text).toString("base64url");
  });
  const bound = fc.oneof(
    fc.string(),
    fc.stringMatching(/^\d{4}-\d\d-\d\d(T\d\d:\d\d([+-]\d\d:\d\d)?)?$/),
    fc.stringMatching(/^\d{1,11}[.smhdw]\d{0,7}$/),
  );
  const property = fc.property(fc.oneof(tagged, fc.string({ minLength: 1 })), bound, (cursor, oldest) => {
    expect(cursors("a").read(cursor).error.code).toBe("invalid_arguments");
    if (checkBounds({ oldest }, NOW).ok)
      expect(windowOf({ oldest }, berlin, NOW).value.oldest).toMatch(/^\d{1,10}\.\d{6}$/);
  });
  fc.assert(property, { seed: 7, numRuns: 1_000 });
});
