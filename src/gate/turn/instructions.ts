import { WEEKDAYS } from "../../domain/dates.js";
import { INSTRUCTIONS } from "../../domain/instructions.js";
import type { Run } from "../../domain/run.js";
import type { Zone } from "../../domain/zone.js";

function scopeOf({ scope, origin, channels = [] }: Run): string {
  if (scope === "workspace") return "You can search and read the Slack channels that are open to them.";
  const readable = [...(origin === "direct" ? [] : [`this conversation (${origin})`]), ...channels];
  const linked = "the threads, files and channels that they have linked or mentioned";
  return `In Slack you can read only ${[...readable, linked].join(", and ")}. For anything else, ask them to paste a link to it or mention its channel.`;
}

/**
 * Tells the model what its run is. This goes into a system prompt, so it holds only our own words, ids and the time.
 * The time comes last, which lets a provider cache what stands before it.
 */
export function instructionsFor(run: Run, zone: Zone, isAlone: boolean): string {
  const now = zone.stamp(run.openedAtMs);
  return [
    INSTRUCTIONS,
    `You are answering the Slack user ${run.requester}.`,
    isAlone
      ? "Only they will see your answer."
      : `Everyone in ${run.origin} will see your answer, so the tools refuse what may not be shown there.`,
    scopeOf(run),
    `If a tool refuses something, say that you can't read it${isAlone ? "" : " here and that they can ask you in a DM"}. Never guess at its content.`,
    `It is now ${WEEKDAYS[new Date(now.slice(0, 10)).getUTCDay()]} ${now} in their time zone, ${zone.name}.`,
  ].join("\n");
}
