// Random workspaces and steps. A number in a step picks among whatever exists when the step runs.
import fc from "fast-check";

const pick = fc.nat(9999);
const chance = (percent: number) => fc.nat(99).map((roll) => roll >= 100 - percent);
const sometimes = <T>(oneIn: number, value: fc.Arbitrary<T>) =>
  fc.oneof({ weight: oneIn - 1, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: value });
const sharing = sometimes(4, fc.constantFrom("external", "org", "pending"));

const person = fc.record({
  kind: fc.constantFrom("member", "member", "member", "guest", "single_channel_guest", "external", "bot"),
  deactivated: chance(8),
});

const conversation = fc.record({
  kind: fc.constantFrom("public", "public", "public", "private", "private", "group", "other_dm"),
  shared: sharing,
  people: fc.array(chance(55), { minLength: 8, maxLength: 8 }),
  bot: chance(80),
  account: chance(50),
});

const workspace = fc.record({
  withAccount: fc.boolean(),
  replyOrder: fc.constantFrom("oldest_first", "newest_first"),
  maxPageSize: sometimes(5, fc.constant(4)),
  people: fc.array(person, { minLength: 3, maxLength: 7, size: "max" }),
  conversations: fc.array(conversation, { minLength: 4, maxLength: 9, size: "max" }),
});

const LOOKUPS = ["users.info", "conversations.info", "conversations.members"];
const FETCHES = ["conversations.history", "conversations.replies", "files.info", "download", "pins.list"];
const DROPS = {
  "conversations.info": ["is_private", "is_shared", "is_ext_shared", "is_org_shared", "is_pending_ext_shared"]
    .concat(["is_im", "is_mpim", "is_member", "user", "id", "name"])
    .map((field) => `channel.${field}`),
  "users.info": ["is_restricted", "is_ultra_restricted", "is_bot", "deleted", "team_id", "id"].map(
    (field) => `user.${field}`,
  ),
  "conversations.members": ["members", "response_metadata"],
};

const fault = fc.oneof(
  fc.record({
    method: fc.constantFrom(undefined, ...LOOKUPS, ...LOOKUPS, ...FETCHES),
    skip: fc.constantFrom(0, 0, 1, 2),
    times: fc.constantFrom(1, undefined),
    effect: fc.constantFrom({ retryAfterSeconds: 30 }, { status: 500 }, { reset: true }, { error: "internal_error" }),
  }),
  fc.constantFrom(
    ...Object.entries(DROPS).flatMap(([method, paths]) => paths.map((drop) => ({ method, effect: { drop } }))),
  ),
);

/** `near` aims at what the run may read, so that refusals do not crowd out reads. */
const target = fc.record({ near: chance(55), conversation: pick, message: pick });
const call = { run: pick, fault: sometimes(10, fault) };

const read = fc.record({
  do: fc.constant("read"),
  ...call,
  tool: fc.constantFrom(
    ...["history", "history", "thread", "thread", "message", "search", "file", "channels", "channel_info"],
    ...["user", "emoji"],
  ),
  target,
  other: pick,
  naming: fc.constantFrom("id", "id", "name", "link"),
  variant: pick,
  cursor: sometimes(8, fc.constantFrom("foreign", "forged")),
  race: sometimes(8, fc.constantFrom("leave", "private", "deactivate")),
});

const open = fc.record({
  do: fc.constant("open"),
  requester: pick,
  origin: fc.constantFrom(
    ...["own_dm", "own_dm", "own_dm", "joined", "joined", "joined", "joined"],
    ...["any", "direct", "direct", "internal", "external"],
  ),
  conversation: pick,
  followUp: sometimes(2, pick),
  scope: fc.constantFrom("linked", "workspace"),
  destinations: sometimes(7, fc.array(pick, { minLength: 1, maxLength: 2 })),
  originIsSource: chance(70),
  ttlSeconds: sometimes(10, fc.constant(100)),
});

const reference = fc.record({ target, form: fc.constantFrom("message", "message", "bare", "channel", "mention") });

const change = fc.record({
  do: fc.constant("change"),
  what: fc.constantFrom(
    ...["membership", "membership", "membership", "credential", "privacy", "privacy", "sharing", "sharing"],
    ...["standing", "deactivation", "revocation", "run_revocation", "edit", "edit", "time"],
  ),
  run: pick,
  target,
  variant: pick,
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
      [40, fc.record({ do: fc.constant("sources"), ...call })],
      [50, fc.record({ do: fc.constant("continue"), ...call, cursor: pick, sameRun: chance(60) })],
      [8, fc.record({ do: fc.constant("close"), run: pick })],
      [125, change],
      [1, fc.record({ do: fc.constant("delete"), conversation: pick })],
      [2, fc.constant({ do: "restart" })],
    ] as const
  ).map(([weight, arbitrary]) => ({ weight, arbitrary })),
);

export const scenario = (steps: number) =>
  fc.record({ workspace, steps: fc.array(step, { minLength: steps, maxLength: steps }) });
