import type { Assumption, Observations, Outcomes } from "../domain/probe.js";
import { type Fault, SetupError } from "../domain/result.js";
import { describeFault } from "./faults.js";
import type { Installation } from "./installation.js";

type Status = "held" | "differed" | "not_tried";
type Meaning = [status: Status, meaning: string];

export interface Finding {
  name: Assumption;
  assumption: string;
  status: Status;
  meaning: string;
  /** The difference could let something through, so readgate should not be used until it is understood. */
  unsafe: boolean;
}

export interface ProbeReport {
  grid: boolean;
  findings: Finding[];
  lookups_ms: number[];
}

const HELD: Meaning = ["held", ""];
const NO_THREAD: Meaning = ["not_tried", "Pick a channel with a recent thread of five or more replies."];
const NO_PERSON: Meaning = ["not_tried", "No full member's list could be compared. Pick another channel."];

const contentOutcomes = (one: string, many: string): Record<Outcomes["canvas"], Meaning> => ({
  read: HELD,
  refused: ["differed", `Slack refused it. ${many} are not read: ask a Slack admin whether they are turned off.`],
  other_form: ["differed", `Slack's answer had another form. ${many} are not read.`],
  none: ["not_tried", `Pick a channel in which a ${one} was shared lately.`],
});

const ASSUMPTIONS: { [Name in Assumption]: { assumption: string; outcomes: Record<Outcomes[Name], Meaning> } } = {
  rate_tier: {
    assumption: "The app is not on the reduced rate tier.",
    outcomes: {
      full: HELD,
      short_pages: ["differed", "A page held 15 messages or fewer, as on that tier. Long reads will take more calls."],
      limited: [
        "differed",
        "History was rate-limited at once. Unless the app is busy, it gets one call a minute: make it an internal app.",
      ],
    },
  },
  history_order: {
    assumption: "History between two bounds starts from the newest.",
    outcomes: {
      newest: HELD,
      other: ["differed", "A read of a window may miss its newest messages."],
      few_messages: ["not_tried", "Pick a channel with five or more messages."],
    },
  },
  thread_order: {
    assumption: "A long thread starts from its oldest replies.",
    outcomes: {
      oldest_first: HELD,
      newest_first: ["differed", "It starts from the newest. That is harmless: readgate reads either order."],
      one_page: ["not_tried", "Slack sent the whole thread at once. Pick a channel with a longer one."],
      no_thread: NO_THREAD,
    },
  },
  thread_paging: {
    assumption: "With `oldest`, a thread pages forward.",
    outcomes: {
      forward: HELD,
      other: ["differed", "Reading a long thread from a given point may skip replies."],
      no_thread: NO_THREAD,
    },
  },
  reply_lookup: {
    assumption: "A reply can be fetched by its own ts.",
    outcomes: {
      found: HELD,
      missing: ["differed", "A link to a reply that does not name its thread will not be found."],
      no_thread: NO_THREAD,
    },
  },
  dm_flags: {
    assumption: "A DM names its peer, and is shared only by Grid or Slack Connect.",
    outcomes: {
      plain: HELD,
      org_shared: ["held", "It is shared with the organisation, which readgate does not count as shared."],
      shared: ["differed", "It is marked shared, with no cause. Links will be refused in DMs."],
      lacking: ["differed", "It lacks `is_im` or `user`. Nothing will be answered in DMs."],
      no_dm: ["not_tried", "Send the bot a DM first."],
    },
  },
  list_flags: {
    assumption: "users.conversations gives a channel the flags that conversations.info does.",
    outcomes: {
      same: HELD,
      lacking: ["differed", "It lacks `is_private` or `is_shared`. Checks stay right, but cost more calls."],
      partial: ["differed", "It leaves out a sharing flag, so a shared channel could pass as unshared."],
      contrary: ["differed", "The two disagree, so a private or shared channel could pass as an open one."],
      absent: ["differed", "It left out a channel that the person is in. People may be refused their own channels."],
      no_person: NO_PERSON,
    },
  },
  list_membership: {
    assumption: "users.conversations lists only channels that the person is in.",
    outcomes: {
      own: HELD,
      foreign: ["differed", "It listed another, so someone could read a private channel that they are not in."],
      no_channel: ["not_tried", "Invite the bot to a second channel of the same people."],
      no_person: NO_PERSON,
    },
  },
  list_unjoined: {
    assumption: "users.conversations lists public channels that the bot is not in.",
    outcomes: {
      listed: HELD,
      omitted: ["differed", "It omits them. Checks stay right, but those channels cost more calls."],
      no_channel: ["not_tried", "No public channel was found that has a full member and lacks the bot."],
    },
  },
  file_hosts: {
    assumption: "Files download from the hosts that readgate trusts.",
    outcomes: {
      downloaded: HELD,
      foreign_host: ["differed", "A file is on another host, which was not contacted. Such files are not read."],
      sign_in: ["differed", "Slack sent a sign-in page, though the token has files:read. Files are not read."],
      no_file: ["not_tried", "Pick a channel with a recently uploaded file."],
    },
  },
  canvas: { assumption: "A canvas can be read as Markdown.", outcomes: contentOutcomes("canvas", "Canvases") },
  list: { assumption: "A list's rows can be read.", outcomes: contentOutcomes("list", "Lists") },
  search: {
    assumption: "Slack's index answers, and keeps to the channel that it is asked about.",
    outcomes: {
      found: HELD,
      unfiltered: ["differed", "It gave hits of other channels. They are dropped, so a search may find less."],
      turned_off: ["differed", "Slack does not offer its index to this app or workspace. Search will scan."],
      no_hits: ["not_tried", "It answered, with no hits. Pick a public channel with older messages."],
      needs_action_token: [
        "not_tried",
        "Slack asked for an action_token, as expected. Only a read account with search:read.public can search here.",
      ],
    },
  },
  lookup_time: {
    assumption: "Most lookups take under a second.",
    outcomes: {
      quick: HELD,
      slow: ["differed", "Slow lookups are sent again, so answers will be slower and fewer. Check the network."],
    },
  },
};

const UNSAFE: { [Name in Assumption]?: Outcomes[Name][] } = {
  list_flags: ["partial", "contrary"],
  list_membership: ["foreign"],
};

/** A scope's name comes from Slack's answer, so it is repeated only if it has the form of one. */
function whyNot(fault: Fault): string {
  const isOdd = fault.kind === "missing_scope" && !/^[a-z]+:[a-z.]+$/.test(fault.scope);
  return isOdd ? "the token lacks a scope" : describeFault(fault);
}

function findingOf<Name extends Assumption>(name: Name, { found }: Observations): Finding {
  const { assumption, outcomes } = ASSUMPTIONS[name];
  const seen = found[name];
  const [status, meaning]: Meaning = seen.ok
    ? outcomes[seen.value]
    : ["not_tried", `A call failed: ${whyNot(seen.error)}.`];
  return { name, assumption, status, meaning, unsafe: seen.ok && (UNSAFE[name]?.includes(seen.value) ?? false) };
}

/** It needs no store, and its report holds no text, name or id. Throws a `SetupError` when it cannot begin. */
export async function probeSlack(
  installation: Installation,
  channel: string,
  workspace?: string,
): Promise<ProbeReport> {
  const observed = await installation.probe(channel, workspace);
  if (!observed.ok) {
    const isUnseen = observed.error.kind === "no_access" || observed.error.kind === "not_found";
    throw new SetupError(
      isUnseen
        ? "--probe needs a channel that the bot is in. /invite it there, and give the channel's id or name."
        : `The channel could not be looked up: ${whyNot(observed.error)}.`,
    );
  }
  const { grid, lookupsMs } = observed.value;
  const names = Object.keys(ASSUMPTIONS) as Assumption[];
  return { grid, findings: names.map((name) => findingOf(name, observed.value)), lookups_ms: lookupsMs };
}
