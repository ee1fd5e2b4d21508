import { describe, expect, test } from "vitest";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { stricter } from "../../src/policy/conversations.js";
import { decide } from "../../src/policy/decide.js";

const channel = { kind: "channel", private: false, shared: false, reader: "bot", hasRequester: false };
const inside = { hasRequester: true };
const secret = { ...channel, private: true };
const group = { ...secret, kind: "group_dm" };
const dm = { ...secret, kind: "dm", peer: "UME" };

const SOURCES = {
  "own DM": dm,
  "other's DM": { ...dm, peer: "UYOU", ...inside },
  "account's DM": { ...dm, reader: "account", ...inside },
  "private, in": { ...secret, ...inside },
  "private, out": secret,
  "group, in": { ...group, ...inside },
  "group, out": group,
  "odd group, out": { ...group, private: false },
  "shared, in": { ...channel, shared: true, ...inside },
  "shared, out": { ...channel, shared: true },
  "both, in": { ...secret, shared: true, ...inside },
  "public, in": { ...channel, ...inside },
  "public, out": channel,
  "by account": { ...channel, reader: "account" },
  uninvited: { ...channel, reader: undefined, ...inside },
  unseen: undefined,
};

/** The tables' columns, in order. */
const DESTINATIONS = {
  itself: "itself",
  "own DM": dm,
  direct: "direct",
  "a public channel": channel,
  "a private channel, in": { ...secret, ...inside },
  "a group DM, in": { ...group, ...inside },
  internal: "internal",
  "a private channel, out": secret,
  "a group DM, out": group,
  "a shared channel": { ...channel, shared: true, ...inside },
  "a shared DM with the bot": { ...dm, shared: true },
  "another's DM": { ...dm, peer: "UYOU", ...inside },
  "a DM with the account": { ...dm, reader: "account", ...inside },
  external: "external",
  "an unseen place": undefined,
};

/** Capitals allow. */
const RULES = {
  S: "same-conversation",
  O: "own-dm",
  D: "direct",
  P: "public-source",
  i: "requester-inactive",
  u: "source-unseen",
  v: "not-invited",
  f: "foreign-dm-source",
  n: "not-in-source",
  p: "private-source",
  l: "limited-requester",
  o: "not-in-destination",
  s: "shared-destination",
  d: "foreign-dm-destination",
  x: "external-destination",
  z: "destination-unseen",
};

const TABLES = {
  member: `
    own DM         | S O D p p p p o o s s d d x z
    other's DM     | f f f f f f f f f f f f f f f
    account's DM   | f f f f f f f f f f f f f f f
    private, in    | S O D p p p p o o s s d d x z
    private, out   | n n n n n n n n n n n n n n n
    group, in      | S O D p p p p o o s s d d x z
    group, out     | n n n n n n n n n n n n n n n
    odd group, out | n n n n n n n n n n n n n n n
    shared, in     | S O D P P P P o o s s d d x z
    shared, out    | S O D P P P P o o s s d d x z
    both, in       | S O D p p p p o o s s d d x z
    public, in     | S O D P P P P o o s s d d x z
    public, out    | S O D P P P P o o s s d d x z
    by account     | S O D P P P P o o s s d d x z
    uninvited      | v v v v v v v v v v v v v v v
    unseen         | u u u u u u u u u u u u u u u`,
  limited: `
    own DM         | S O D p p p p o o s s d d x z
    other's DM     | f f f f f f f f f f f f f f f
    account's DM   | f f f f f f f f f f f f f f f
    private, in    | S O D p p p p o o s s d d x z
    private, out   | n n n n n n n n n n n n n n n
    group, in      | S O D p p p p o o s s d d x z
    group, out     | n n n n n n n n n n n n n n n
    odd group, out | n n n n n n n n n n n n n n n
    shared, in     | S O D l l l l o o s s d d x z
    shared, out    | n n n n n n n n n n n n n n n
    both, in       | S O D p p p p o o s s d d x z
    public, in     | S O D l l l l o o s s d d x z
    public, out    | n n n n n n n n n n n n n n n
    by account     | n n n n n n n n n n n n n n n
    uninvited      | v v v v v v v v v v v v v v v
    unseen         | u u u u u u u u u u u u u u u`,
  none: Object.keys(SOURCES)
    .map((source) => `${source} | i i i i i i i i i i i i i i i`)
    .join("\n"),
};

describe.each(Object.entries(TABLES))("a requester whose standing is %s", (standing, table) => {
  const rows = table
    .trim()
    .split("\n")
    .map((row) => row.split("|").map((cell) => cell.trim()));

  test("has a row for every source", () => {
    expect(rows.map(([name]) => name)).toEqual(Object.keys(SOURCES));
  });

  test.each(rows)("gets the table's decision on %s, for every destination", (name, cells) => {
    const source = SOURCES[name] && { ...SOURCES[name], id: "CSOURCE" };
    const letters = cells.split(" ");
    const got = {};
    const wanted = {};
    for (const [index, [label, place]] of Object.entries(DESTINATIONS).entries()) {
      const other = typeof place === "object" ? { ...place, id: "COTHER" } : place;
      const destination = place === "itself" ? source : other;
      const access = { requester: { id: "UME", standing }, source, destination, audience: { guestsInSource: true } };
      const { allow, rule } = decide({ action: "read", facts: { access }, rules: DEFAULT_RULES });
      got[label] = { allow, rule };
      wanted[label] = { allow: /[A-Z]/.test(letters[index]), rule: RULES[letters[index]] };
    }
    expect(got).toEqual(wanted);
  });
});

test.each([
  [{}, {}, { private: false, shared: false }],
  [{ private: true }, {}, { private: true, shared: false }],
  [{}, { private: true }, { private: true, shared: false }],
  [{}, { kind: "group_dm" }, { private: true, shared: false }],
  [{ shared: true }, {}, { private: false, shared: true }],
  [{}, { shared: true }, { private: false, shared: true }],
])("the stricter of live %j and recorded %j is %j", (live, recorded, wanted) => {
  expect(stricter({ ...channel, ...live }, { ...channel, ...recorded })).toEqual({ ...channel, ...wanted });
});
