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
  ofSister: chance(12),
});

const contents = {
  people: fc.array(person, { minLength: 3, maxLength: 7, size: "max" }),
  conversations: fc.array(conversation, { minLength: 4, maxLength: 8, size: "max" }),
};

const workspace = fc.record({
  withAccount: fc.boolean(),
  grid: chance(40),
  ruled: chance(35),
  allowance: fc.constantFrom("ample", "ample", "busy", "busy", "sliding", "bucket", "scarce"),
  unjoinedChannels: fc.constantFrom("listed", "omitted"),
  replyOrder: fc.constantFrom("oldest_first", "newest_first"),
  maxPageSize: sometimes(5, fc.constant(4)),
  ...contents,
  second: sometimes(3, fc.record(contents)),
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
    ...["company", "exclusion", "reaction", "file_name"],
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
  count_guests: chance(70),
  sharing: chance(80),
  same_audience: chance(60),
});

const scrub = fc.constantFrom(undefined, undefined, "delete", "edit", "reaction", "file name");

const openUp = fc.record({
  do: fc.constant("openUp"),
  ...call,
  afresh: chance(30),
  sighting: pick,
  scrub,
  newcomer: pick,
  accessOnly: chance(20),
  undo: chance(70),
});

const plot = (name: string) =>
  fc.record({ do: fc.constant(name), sighting: pick, other: pick, newcomer: pick, scrub, accessOnly: chance(50) });

const share = {
  offer: pick,
  shareFault: sometimes(7, fault),
  /** What goes amiss between the offer and the click. */
  twist: fc.constantFrom(
    ...[undefined, undefined, undefined, undefined, undefined, undefined, "twice", "twice"],
    ...["requester", "origin", "text", "token", "workspace", "guest", "public", "leave", "late"],
  ),
};

const finish = { turn: pick, mentions: pick, finishFault: sometimes(7, fault), sharesAtOnce: chance(60), ...share };

const turn = {
  do: fc.constant("turn"),
  fault: sometimes(5, fault),
  history: pick,
  /** Which history and string the host brings. All but the first two are a careless host's. */
  memory: fc.constantFrom(
    ...["newest", "newest", "newest", "newest", "newest", "newest", "none", "none", "none"],
    ...["older", "older", "swapped", "forged", "workspace"],
  ),
  requester: pick,
  sameRequester: chance(50),
  origin: fc.constantFrom(...Array(5).fill("unshared"), "joined", "joined", "own_dm", "direct", "any"),
  conversation: pick,
  scope: fc.constantFrom("linked", "workspace"),
  privateAnswers: chance(65),
  /** The links aim at what the requester may read and the origin may not. */
  linksPrivately: chance(25),
  references: fc.array(reference, { maxLength: 2 }),
  reads: fc.array(read, { maxLength: 2 }),
  before: sometimes(4, change),
  meanwhile: sometimes(5, change),
  /** Otherwise it stays open beside later turns. */
  finishesAtOnce: chance(75),
  ...finish,
};

/** A full member asks in a channel about something that they alone may have, and then presses Share. */
const privateTurn = {
  ...turn,
  memory: fc.constant("none"),
  requester: fc.constant(0),
  origin: fc.constant("unshared"),
  privateAnswers: fc.constant(true),
  linksPrivately: fc.constant(true),
  references: fc.array(reference, { minLength: 1, maxLength: 1 }),
  reads: fc.constant([]),
  finishesAtOnce: fc.constant(true),
  sharesAtOnce: chance(85),
};

const busyFollowUp = {
  ...turn,
  do: fc.constant("busyFollowUp"),
  effect: fc.constantFrom({ retryAfterSeconds: 30 }, { status: 500 }, { error: "internal_error" }),
};

/** The steps that aim at one kind of leak each. */
export const PLOTS = {
  openUp,
  ...Object.fromEntries(
    ["guestListens", "laterJoiner", "originOpensUp", "renamed", "excluded", "storeLost", "otherWorkspace"].map(
      (name) => [name, plot(name)],
    ),
  ),
};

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
      [110, fc.record(turn)],
      [40, fc.record(privateTurn)],
      [20, fc.record(busyFollowUp)],
      [25, fc.record({ do: fc.constant("finish"), ...finish })],
      [12, fc.record({ do: fc.constant("share"), ...share })],
      [20, openUp],
      [6, PLOTS.guestListens],
      [8, PLOTS.laterJoiner],
      [4, PLOTS.originOpensUp],
      [6, PLOTS.renamed],
      [2, PLOTS.excluded],
      [2, PLOTS.storeLost],
      [6, PLOTS.otherWorkspace],
      [3, plot("storeRestored")],
      [4, fc.record({ do: fc.constant("strayHit"), sighting: pick, other: pick })],
      [4, fc.record({ do: fc.constant("twinsDiffer"), sighting: pick, newcomer: pick })],
      [4, fc.record({ do: fc.constant("outsiderJoins"), sighting: pick, newcomer: pick })],
      [20, fc.record({ do: fc.constant("rules"), rules: fc.oneof(fc.constant({}), rules, rules, rules) })],
      [4, fc.constant({ do: "restart" })],
    ] as const
  ).map(([weight, arbitrary]) => ({ weight, arbitrary })),
);

/** `steps` random steps, or as many of one kind. Where there are two workspaces, some steps go to the second. */
export const scenario = (steps: number, kind: fc.Arbitrary<object> = step) => {
  const placed = fc.tuple(kind, chance(30)).map(([each, inSecond]) => ({ ...each, inSecond }));
  return fc.record({ workspace, steps: fc.array(placed, { minLength: steps, maxLength: steps }) });
};

const PLOT_STEPS = 8;

/** One plot, played several times on a server with two workspaces. Rules are allowed, for the plot that writes some. */
export function plotScenario(kind: fc.Arbitrary<object>, seed: number) {
  const [{ workspace, steps }] = fc.sample(scenario(PLOT_STEPS, kind), { seed, numRuns: 1, unbiased: true });
  return { workspace: { ...workspace, ruled: true, grid: false, allowance: "ample", second: workspace }, steps };
}
