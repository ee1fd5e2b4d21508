import { describe, expect, test } from "vitest";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { dueRechecks, exposesUnquoted, hasOpenedUp, mayNeedRecheck } from "../../src/policy/new-audience.js";
import { staysInOrigin } from "../../src/policy/publication.js";

const PUBLIC = { kind: "channel", private: false, shared: false };
const PRIVATE = { ...PUBLIC, private: true };
const shared = (traits, ...sharedWith) => ({ ...traits, shared: true, ...(sharedWith.length > 0 && { sharedWith }) });

/** Ana, a member, answers in the source itself. */
const to = (live, { id = "ANA", standing = "member", allowedBy = ["same-conversation"] } = {}) => ({
  requester: { id, standing },
  allowedBy,
  live,
});
const ALONE = { allowedBy: ["direct"] };
const BEN = { id: "BEN" };
const sighting = (seenAs, traits, requester = "ANA", upTo?) => ({ source: "C1", seenAs, traits, requester, upTo });
const receipt = (id, traits, requester = "ANA") => ({ id, source: "C1", traits, requester });

test.each([
  [PRIVATE, PUBLIC, true],
  [PRIVATE, shared(PRIVATE), true],
  [PUBLIC, shared(PUBLIC), true],
  [shared(PRIVATE, "A"), shared(PRIVATE, "A", "B"), true],
  [shared(PRIVATE), shared(PRIVATE, "A"), true],
  [PRIVATE, PRIVATE, false],
  [PUBLIC, PUBLIC, false],
  [PUBLIC, PRIVATE, false],
  [shared(PUBLIC, "A"), PUBLIC, false],
  [shared(PUBLIC, "A", "B"), shared(PUBLIC, "B"), false],
  [shared(PUBLIC), shared(PUBLIC), false],
])("a source that was %j and is %j has opened up: %s", (then, now, opened) => {
  expect(hasOpenedUp(then, now)).toBe(opened);
});

describe("what no receipt covers", () => {
  const origin = sighting("origin", PRIVATE);

  test.each([
    ["goes to a channel that has opened up", [origin], to(PUBLIC)],
    ["is a listing", [sighting("unquoted", PRIVATE)], to(PUBLIC)],
    ["goes to someone who never saw it", [origin], to(PUBLIC, { ...BEN, ...ALONE })],
    [
      "goes to someone who came after it opened",
      [origin, sighting("origin", PUBLIC, "BEN")],
      to(PUBLIC, { ...BEN, ...ALONE }),
    ],
    [
      "goes to someone who was only rechecked",
      [origin, sighting("rechecked", PRIVATE, "BEN")],
      to(PUBLIC, { ...BEN, ...ALONE }),
    ],
    ["goes to its reader and elsewhere too", [origin], to(PUBLIC, { allowedBy: ["direct", "same-conversation"] })],
    ["was private, and goes to members", [origin], to(PUBLIC, { allowedBy: ["public-source"] })],
    [
      "was public, and goes to a guest",
      [sighting("origin", PUBLIC)],
      to(shared(PUBLIC), { ...BEN, ...ALONE, standing: "limited" }),
    ],
    [
      "was public, and goes to the partner too",
      [sighting("origin", PUBLIC)],
      to(shared(PUBLIC), { allowedBy: ["public-source", "same-conversation"] }),
    ],
  ])("is exposed when it %s", (_name, sightings, recipients) => {
    expect(exposesUnquoted(sightings, recipients)).toBe(true);
  });

  test.each([
    ["has not opened up, whoever asks", [origin], to(PRIVATE, BEN)],
    ["was quoted", [sighting("quoted", PRIVATE)], to(PUBLIC)],
    ["was never looked up", [sighting("origin", undefined)], to(PUBLIC)],
    ["is only a recheck", [sighting("rechecked", PRIVATE)], to(PUBLIC)],
    ...["direct", "own-dm", "shared-by-requester"].map((rule) => [
      `goes to its reader by ${rule}`,
      [origin],
      to(PUBLIC, { allowedBy: [rule] }),
    ]),
    [
      "goes to someone who read it then too",
      [origin, sighting("quoted", PRIVATE, "BEN")],
      to(PUBLIC, { ...BEN, ...ALONE }),
    ],
    [
      "was public, and stays among members",
      [sighting("origin", PUBLIC)],
      to(shared(PUBLIC), { ...BEN, allowedBy: ["direct", "public-source"] }),
    ],
  ])("is not exposed when it %s", (_name, sightings, recipients) => {
    expect(exposesUnquoted(sightings, recipients)).toBe(false);
  });
});

test.each([
  [[sighting("quoted", PRIVATE)], to(PRIVATE), false],
  [[sighting("origin", PRIVATE, "BEN"), sighting("rechecked", PRIVATE, "BEN")], to(PUBLIC), false],
  [[sighting("quoted", undefined)], to(PUBLIC), false],
  [[sighting("quoted", PUBLIC), sighting("quoted", PRIVATE)], to(PUBLIC), true],
  [[sighting("unquoted", PRIVATE)], to(PRIVATE, BEN), true],
])("receipts are loaded after %j for %j: %s", (sightings, recipients, needed) => {
  expect(mayNeedRecheck(sightings, recipients)).toBe(needed);
});

describe("the receipts that are due", () => {
  const receipts = [receipt("1", PRIVATE), receipt("2", PRIVATE, "BEN"), receipt("3", PRIVATE), receipt("4", PUBLIC)];
  const checked = (upTo, requester, traits?) => sighting("rechecked", traits, requester, upTo);

  test.each([
    ["others' reads", [], to(PRIVATE, BEN), "1 other, 3 other, 4 other", PRIVATE],
    [
      "those since the requester's last check",
      [checked("3", "BEN"), checked("1", "BEN")],
      to(PRIVATE, BEN),
      "4 other",
      PRIVATE,
    ],
    ["those since a check of the first", [checked("1", "BEN")], to(PRIVATE, BEN), "3 other, 4 other", PRIVATE],
    ["all that someone else was checked for", [checked("4", "CAT")], to(PRIVATE), "2 other", PRIVATE],
    [
      "all, if the check was of another history",
      [checked("9", "BEN")],
      to(PRIVATE, BEN),
      "1 other, 3 other, 4 other",
      PRIVATE,
    ],
    ["those from before it opened up", [], to(PUBLIC), "1 opened, 2 opened, 3 opened", PUBLIC],
    ["those since it was checked in the open", [checked("2", "CAT", PUBLIC)], to(PUBLIC), "2 other, 3 opened", PUBLIC],
    [
      "all that was checked only before it opened",
      [checked("4", "ANA", PRIVATE)],
      to(PUBLIC),
      "1 opened, 2 opened, 3 opened",
      PUBLIC,
    ],
    ["only others' reads, for the requester alone", [], to(PUBLIC, ALONE), "2 opened", undefined],
  ])("are %s", (_name, sightings, recipients, due, traits) => {
    const found = dueRechecks(receipts, sightings, recipients);
    expect(found.due.map(({ receipt, cause }) => `${receipt.id} ${cause.split("-")[0]}`).join(", ")).toBe(due);
    expect(found.record).toEqual(checked("4", recipients.requester.id, traits));
  });

  test("are none once all are checked, and then nothing is recorded", () => {
    expect(dueRechecks(receipts, [checked("4", "ANA", PUBLIC)], to(PUBLIC))).toStrictEqual({ due: [] });
    expect(dueRechecks([], [], to(PUBLIC))).toStrictEqual({ due: [] });
  });

  test("include those of an earlier release, unless the source was only ever read for this requester", () => {
    const old = [{ ...receipt("1", PUBLIC), requester: undefined }];
    const due = (...sightings) => dueRechecks(old, [sighting("quoted", PUBLIC), ...sightings], to(PUBLIC)).due.length;
    expect([due(), due(sighting("origin", PUBLIC, "BEN")), due(sighting("quoted", PUBLIC, "BEN"))]).toEqual([0, 0, 1]);
  });
});

describe("an answer stays in its origin with no further fact", () => {
  const marker = (source, ...sightings) => ({
    source,
    traits: sightings.find(({ traits }) => traits)?.traits,
    sightings,
  });
  const [unseen, seen, hidden] = [sighting("origin"), sighting("origin", PRIVATE), sighting("hidden-origin", PRIVATE)];

  test.each([
    [true, "D1", [marker("D1", seen)], {}, {}],
    [true, "D1", [marker("D1", unseen)], {}, { files: false }],
    [false, "D1", [marker("D1", seen)], {}, { files: false }],
    [false, "D1", [marker("D1", unseen)], {}, { deny: ["C9"] }],
    [false, "D1", [marker("D1", unseen), marker("D2", unseen)], {}, {}],
    [false, "D1", [marker("D1", unseen)], { destinations: ["D1", "internal"] }, {}],
    [false, "C1", [marker("C1", unseen)], {}, {}],
    [true, "C1", [marker("C1", unseen, hidden)], { originHidden: true }, {}],
    [false, "C1", [marker("C1", seen, hidden)], { originHidden: true }, {}],
  ])("%s for %s with %j, %j and %j", (stays, origin, markers, facts, rules) => {
    expect(staysInOrigin({ origin, markers, destinations: [origin], ...facts }, { ...DEFAULT_RULES, ...rules })).toBe(
      stays,
    );
  });
});
