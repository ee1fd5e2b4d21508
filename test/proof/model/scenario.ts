// Random workspaces and steps. A number in a step picks among whatever exists when the step runs.
import fc from "fast-check";

const pick = fc.nat(9999);
const chance = (percent: number) => fc.nat(99).map((roll) => roll >= 100 - percent);
const sometimes = <T>(oneIn: number, value: fc.Arbitrary<T>) =>
  fc.oneof({ weight: oneIn - 1, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: value });
const sharing = sometimes(4, fc.constantFrom("external", "org", "pending"));

const person = fc.record({
  kind: fc.constantFrom(
    "member",
    "member",
    "member",
    "member",
    "guest",
    "single_channel_guest",
    "external",
    "sibling",
    "bot",
  ),
  withoutFlags: chance(50),
  inPilot: chance(70),
  deactivated: chance(8),
});

const conversation = fc.record({
  kind: fc.constantFrom("public", "public", "public", "private", "private", "group", "other_dm"),
  shared: sharing,
  people: fc.array(chance(55), { minLength: 8, maxLength: 8 }),
  bot: chance(80),
  account: chance(50),
  archived: chance(10),
});

const workspace = fc.record({
  withAccount: fc.boolean(),
  grid: chance(40),
  ruled: chance(65),
  embeds: fc.constant(true),
  mentions: fc.constant(true),
  allowance: fc.constantFrom("ample", "ample", "busy", "busy", "sliding", "bucket", "scarce"),
  unjoinedChannels: fc.constantFrom("listed", "omitted"),
  replyOrder: fc.constantFrom("oldest_first", "newest_first"),
  maxPageSize: sometimes(5, fc.constant(4)),
  people: fc.array(person, { minLength: 3, maxLength: 7, size: "max" }),
  conversations: fc.array(conversation, { minLength: 4, maxLength: 8, size: "max" }),
});

const LOOKUPS = ["users.info", "users.conversations", "conversations.info", "conversations.members"];
const LISTS = ["conversations.list", "users.list", "usergroups.users.list", "assistant.search.context"];
const FETCHES = ["conversations.history", "conversations.replies", "files.info", "download", "pins.list"];
const DROPS = {
  "conversations.info": ["is_private", "is_shared", "is_ext_shared", "is_org_shared", "is_pending_ext_shared"]
    .concat(["is_im", "is_mpim", "is_member", "user", "id", "name"])
    .map((field) => `channel.${field}`),
  "users.info": ["is_restricted", "is_ultra_restricted", "is_bot", "deleted", "team_id", "id"].map(
    (field) => `user.${field}`,
  ),
  "conversations.members": ["members", "response_metadata"],
  "users.conversations": ["channels", "response_metadata"].concat(
    ["is_private", "is_shared", "is_ext_shared", "is_pending_ext_shared", "name"].map((field) => `channels.0.${field}`),
  ),
};

const outage = fc.record({
  method: fc.constantFrom(undefined, undefined, ...LOOKUPS, ...LOOKUPS, ...FETCHES, ...LISTS),
  skip: fc.constantFrom(0, 0, 1, 2),
  times: fc.constantFrom(1, undefined),
  effect: fc.constantFrom(
    ...[{ retryAfterSeconds: 5 }, { retryAfterSeconds: 30 }, { status: 500 }, { reset: true }],
    ...[{ error: "internal_error" }, { slowMs: 1600 }, { slowMs: 2900 }, { slowMs: 6000 }],
  ),
});

const fault = fc.oneof(
  outage,
  outage,
  fc.constantFrom(
    ...Object.entries(DROPS).flatMap(([method, paths]) => paths.map((drop) => ({ method, effect: { drop } }))),
  ),
);

/** `near` aims at what the run may read, so that refusals do not crowd out reads. */
const target = fc.record({ near: chance(70), conversation: pick, message: pick });
const call = { run: pick, fault: sometimes(7, fault) };

const read = fc.record({
  do: fc.constant("read"),
  ...call,
  tool: fc.constantFrom(
    ...["history", "history", "thread", "thread", "message", "search", "file", "channels", "channel_info"],
    ...["user", "emoji", "own_file", "wide_search", "activity"],
  ),
  target,
  other: pick,
  naming: fc.constantFrom("id", "id", "name", "link"),
  variant: pick,
  cursor: sometimes(8, fc.constantFrom("foreign", "forged")),
  race: sometimes(
    8,
    fc.record({
      loss: fc.constantFrom("leave", "private", "deactivate"),
      during: fc.constantFrom({}, {}, { effect: { retryAfterSeconds: 8 } }, ...LOOKUPS.map((method) => ({ method }))),
    }),
  ),
});

const open = fc.record({
  do: fc.constant("open"),
  requester: pick,
  origin: fc.constantFrom(
    ...["own_dm", "own_dm", "own_dm", "joined", "joined", "joined", "joined"],
    ...["any", "direct", "direct", "internal", "external"],
  ),
  conversation: pick,
  run: pick,
  followUp: chance(50),
  scope: fc.constantFrom("linked", "workspace"),
  destinations: sometimes(5, fc.array(pick, { minLength: 1, maxLength: 2 })),
  careless: chance(40),
  channels: sometimes(6, fc.array(pick, { minLength: 1, maxLength: 2 })),
  actionToken: chance(40),
  urgency: sometimes(4, fc.constantFrom({ priority: "background" }, { wait_seconds: 0 }, { wait_seconds: 120 })),
  originIsSource: chance(70),
  ttlSeconds: sometimes(10, fc.constant(100)),
});

const reference = fc.record({
  target,
  form: fc.constantFrom("message", "message", "bare", "channel", "mention", "file"),
});

const change = fc.record({
  do: fc.constant("change"),
  what: fc.constantFrom(
    ...["membership", "membership", "membership", "credential", "privacy", "privacy", "sharing", "sharing"],
    ...["standing", "deactivation", "revocation", "run_revocation", "edit", "deletion", "time"],
    ...["audience", "audience", "group", "rename", "topic", "archiving", "channel_deletion", "index", "index"],
  ),
  run: pick,
  target,
  variant: pick,
});

const entries = fc.array(fc.record({ conversation: pick, form: fc.constantFrom("id", "name", "capitals", "prefix") }), {
  maxLength: 2,
});

const rules = fc.record({
  requesters: fc.oneof(fc.constant([]), fc.constant([]), fc.array(pick, { minLength: 2, maxLength: 4 })),
  deny: fc.oneof(fc.constant([]), entries),
  confine: entries,
  private_sources: chance(80),
  files: chance(75),
  count_guests: chance(50),
  same_audience: chance(60),
});

const openUp = fc.record({
  do: fc.constant("openUp"),
  ...call,
  afresh: chance(30),
  sighting: pick,
  scrub: fc.constantFrom(undefined, "delete", "edit"),
  newcomer: pick,
  accessOnly: chance(20),
  undo: chance(70),
});

const step = fc.oneof(
  ...(
    [
      [400, read],
      [110, open],
      [
        90,
        fc.record({
          do: fc.constant("resolve"),
          ...call,
          references: fc.array(reference, { minLength: 1, maxLength: 3 }),
        }),
      ],
      [170, fc.record({ do: fc.constant("publish"), ...call, toOrigin: chance(35), destination: pick })],
      [40, fc.record({ do: fc.constant("sources"), ...call, accessOnly: chance(40) })],
      [50, fc.record({ do: fc.constant("follow"), ...call, cursor: pick, sameRun: chance(60) })],
      [8, fc.record({ do: fc.constant("close"), run: pick })],
      [125, change],
      [20, openUp],
      [4, fc.record({ do: fc.constant("strayHit"), sighting: pick, other: pick })],
      [4, fc.record({ do: fc.constant("twinsDiffer"), sighting: pick, newcomer: pick })],
      [4, fc.record({ do: fc.constant("outsiderJoins"), sighting: pick, newcomer: pick })],
      [20, fc.record({ do: fc.constant("rules"), rules: fc.oneof(fc.constant({}), rules, rules, rules) })],
      [2, fc.constant({ do: "restart" })],
    ] as const
  ).map(([weight, arbitrary]) => ({ weight, arbitrary })),
);

export const scenario = (steps: number) =>
  fc.record({ workspace, steps: fc.array(step, { minLength: steps, maxLength: steps }) });
