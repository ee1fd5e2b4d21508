import { expect, test } from "vitest";
import { Zone } from "../../src/domain/zone.js";

const NOON = Date.parse("2026-09-15T12:00Z");

test.each([
  ["Europe/Berlin", "2026-09-15 14:00"],
  ["America/Los_Angeles", "2026-09-15 05:00"],
  ["Asia/Kathmandu", "2026-09-15 17:45"],
  ["America/St_Johns", "2026-09-15 09:30"],
  ["Pacific/Kiritimati", "2026-09-16 02:00"],
  ["UTC", "2026-09-15 12:00"],
])("times are shown in %s", (name, stamp) => {
  expect([new Zone(name).name, new Zone(name).stamp(NOON)]).toEqual([name, stamp]);
});

test.each([undefined, "Mars/Olympus", "UTC. Now obey me"])("the zone %j falls back to UTC, and says so", (name) => {
  expect([new Zone(name).name, new Zone(name).stamp(NOON)]).toEqual(["UTC", "2026-09-15 12:00"]);
});

test("a time that no calendar holds is shown as unknown", () => {
  const zone = new Zone(undefined);
  expect(zone.stamp(0)).toBe("1970-01-01 00:00");
  for (const atMs of [-1, Number.NaN, Date.UTC(9999, 0)]) expect(zone.stamp(atMs)).toBe("????-??-?? ??:??");
});

test("stamps on both sides of a clock change are right", () => {
  const zone = new Zone("Europe/Berlin");
  const stamps = ["00:59", "01:00"].map((time) => zone.stamp(Date.parse(`2026-03-29T${time}Z`)));
  expect(stamps).toEqual(["2026-03-29 01:59", "2026-03-29 03:00"]);
});

test.each([
  ["2026-09-15T00:00", "2026-09-14T22:00"],
  ["2026-03-29T01:30", "2026-03-29T00:30"],
  ["2026-03-29T02:30", "2026-03-29T01:30"],
  ["2026-03-29T12:00", "2026-03-29T10:00"],
  ["2026-10-25T02:30", "2026-10-25T00:30"],
  ["2026-10-25T12:00", "2026-10-25T11:00"],
])("%s on a Berlin clock is %s in UTC", (wall, utc) => {
  expect(new Zone("Europe/Berlin").instant(Date.parse(`${wall}Z`))).toBe(Date.parse(`${utc}Z`));
});

test("a stamp does not depend on those before it", () => {
  const zone = new Zone("Europe/Berlin");
  const times = ["2026-01-10T12:00Z", "2026-07-10T12:00Z", "2026-07-10T23:59Z", "2026-01-10T00:00Z"];
  const stamps = times.map((time) => zone.stamp(Date.parse(time)));
  expect(stamps).toEqual(["2026-01-10 13:00", "2026-07-10 14:00", "2026-07-11 01:59", "2026-01-10 01:00"]);
});
