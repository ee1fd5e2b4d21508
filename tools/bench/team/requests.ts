import { type Channel, type Company, dmOf } from "./company.js";
import type { Dice } from "./dice.js";

export const READS_PER_REQUEST = 4;

export interface Read {
  tool: string;
  args: Record<string, unknown>;
}

export interface Request {
  requester: string;
  origin: string;
  link: string;
  /** Words that the quoted thread must hold. */
  words: string;
  reads: Read[];
}

/** What the policy lets this person bring to this place. No origin means their DM. */
function allowedSources({ channels }: Company, requester: string, origin?: Channel): Channel[] {
  if (!origin) return channels.filter((source) => !source.private || source.people.includes(requester));
  const guestsAreIn = (source: Channel): boolean => origin.guests.every((guest) => source.guests.includes(guest));
  return channels.filter((source) => source === origin || (!source.private && guestsAreIn(source)));
}

/** People mostly point at their own channels. One time in four it is any that they may read. */
function pickSource(dice: Dice, allowed: Channel[], requester: string): Channel {
  return dice.pick(dice.chance(0.25) ? allowed : allowed.filter(({ people }) => people.includes(requester)));
}

/** In percent: 40 threads, 30 histories, 20 single messages and 10 descriptions of a channel. */
function pickRead({ workspace }: Company, dice: Dice, { id: channel, threads }: Channel): Read {
  const { ts, replies } = dice.pick(threads);
  const roll = dice.next();
  if (roll < 0.4) return { tool: "slack_thread", args: { channel, ts } };
  if (roll < 0.7) return { tool: "slack_history", args: { channel } };
  if (roll >= 0.9) return { tool: "slack_channel_info", args: { channel } };
  return {
    tool: "slack_message",
    args: { link: workspace.permalink(channel, dice.chance(0.5) ? ts : dice.pick(replies)) },
  };
}

/** Half come from a DM and half from a channel. Half of the agent's reads stay in the linked channel. */
export function pickRequest(company: Company, dice: Dice): Request {
  const requester = dice.pick(company.people);
  const places = company.channels.filter(({ people, hasBot }) => hasBot && people.includes(requester));
  const origin = company.onlyOrigin ?? (dice.chance(0.5) ? dice.pick(places) : undefined);
  const allowed = allowedSources(company, requester, origin);
  const linked = pickSource(dice, allowed, requester);
  const { ts, words, replies } = dice.pick(linked.threads);
  return {
    requester,
    origin: origin?.id ?? dmOf(requester),
    link: company.workspace.permalink(linked.id, dice.chance(0.25) ? dice.pick(replies) : ts),
    words,
    reads: Array.from({ length: READS_PER_REQUEST }, () =>
      pickRead(company, dice, dice.chance(0.5) ? linked : pickSource(dice, allowed, requester)),
    ),
  };
}

export function pickNeighbourRead(company: Company, dice: Dice): Read {
  const { neighbour } = company;
  return pickRead(company, dice, pickSource(dice, allowedSources(company, neighbour), neighbour));
}

/** Random moments, exactly `perMinute` a minute on average, so that a short run carries the load that it states. */
export function arrivalsMs(dice: Dice, perMinute: number, fromMs: number, toMs: number): number[] {
  const length = Math.round((perMinute * (toMs - fromMs)) / 60_000);
  return Array.from({ length }, () => fromMs + dice.next() * (toMs - fromMs)).sort((a, b) => a - b);
}
