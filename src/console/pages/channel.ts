import { inviteCommand, lookUp, nameIn, namesOf } from "../../admin/names.js";
import { coveringRules, reach } from "../../admin/reach.js";
import { isRead, listRequests, tally } from "../../admin/requests.js";
import { type Conversation, isDmId } from "../../domain/facts.js";
import { printable } from "../../domain/words.js";
import { banner, bullets, type Content, card, command, html, link, prose, to } from "../html.js";
import type { Handler, Visit } from "../page.js";
import { picked } from "../picker.js";
import { accessPage } from "./access.js";
import { cutBanner } from "./activity.js";
import { requestsCard, tallyCard } from "./people.js";

async function reachBanner(visit: Visit, id: string, channel: Conversation | undefined): Promise<Content> {
  const [reached, invite] = await Promise.all([reach(visit), inviteCommand(visit)]);
  if (!reached.ok) return banner("warn", "Could not check whether the bot is in it", prose(reached.error));
  if (channel?.kind === "group_dm" || reached.value.channels.some((each) => each.id === id)) return undefined;
  const ifArchived = "A read account can read an archived public channel.";
  if (channel?.archived) return banner("warn", "It is archived, and archiving removes the bot", ifArchived);
  const title = channel
    ? "The bot isn't in this channel"
    : "Slack hides this channel from the bot: it is private, or gone";
  return banner("warn", title, ["If agents should read it, a member can type this there:", command(invite)]);
}

export const channelPage: Handler = async (visit) => {
  const id = await picked(visit, "id", "channel");
  if (!id) return accessPage(visit);
  const [{ requests, cutAtMs }, found, names] = await Promise.all([
    listRequests(visit, { channel: id }),
    lookUp(visit, id, (slack) => slack.describe(id)),
    namesOf(visit, [id]),
  ]);
  const channel = found.ok ? found.value : undefined;
  const readers = tally(requests, ({ requester, steps }) =>
    steps.map((step) => (isRead(step) && step.source === id ? requester : undefined)),
  );
  const places = tally(requests, ({ steps }) =>
    steps.flatMap(({ source, destination, outcome }) => {
      if (source !== id || outcome !== "allowed") return [];
      return destination === "direct" || isDmId(destination) ? "Only to the person who asked" : destination;
    }),
  );
  const shares = requests.filter(({ ending }) => ending === "shared");
  const [reached, rules, who, where, shared, recent] = await Promise.all([
    reachBanner(visit, id, channel),
    coveringRules(visit, channel ?? { id }),
    tallyCard(visit, "Whose agents have read it", readers),
    tallyCard(visit, "Where it was allowed to go", places),
    shares.length > 0 &&
      requestsCard(visit, "Private answers that people then shared", shares, { channel: id, show: "shared" }),
    requestsCard(visit, "Latest requests in it or about it", requests, { channel: id }),
  ]);
  const covering = card("Rules that cover it", bullets(rules.map(prose)), { action: link("rules", "Edit the rules") });
  return {
    section: "access",
    title: printable(nameIn(names, id)),
    about: html`${channel && [channel.private ? "Private" : "Public", channel.shared && " · shared outside the workspace"]} <code>${id}</code>`,
    actions: [
      link(to("access", { about: channel?.name ? `#${channel.name}` : id }), "Check for a person", "button"),
      link(to("keep-out", { id }), "Keep agents out…", "button"),
    ],
    body: [reached, cutBanner(cutAtMs), covering, html`<div class="columns">${who}${where}</div>`, shared, recent],
  };
};
