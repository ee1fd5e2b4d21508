import type { Random } from "./random.js";

const COMMON = `the I to a it is and that you of in for we this on have with but be not if so can do just are was it's
think at or as there my what like I'm will one would from about all don't an some now get they up out when how no yes
thanks know should also more work use need see then any here which has good time only make still because could want
new sure too way something did than them been try maybe really does same right look other first into well going yeah
after back let's before where why run today again change looks might last next anyone working already using both
much issue able thing seems people two take find over probably better week check add those our your through since`;

const TOPICS = `deploy test build error release branch review config server cache query index customer ticket meeting
version data log user file team service request job database schema migration alert dashboard metric token login
payment invoice report script pipeline cluster node queue worker timeout retry memory latency backup replica region
certificate domain proxy gateway endpoint client library package upgrade rollback incident outage runbook roadmap
budget contract vendor hiring interview onboarding design prototype feedback survey launch campaign pricing trial
renewal refund support account permission role audit policy password session cookie browser mobile tablet layout
button search filter export import upload download image video document template email webhook scheduler snapshot
volume network firewall container registry compiler parser formatter benchmark profile thread lock transaction column
table record event stream batch partition shard quota limit license forecast revenue margin target quarter deadline
sprint backlog estimate priority owner standup demo workshop offsite lunch holiday laptop printer office calendar`;

const VERBS = `fix failed passed merged broke moved added removed updated restarted checked found missing slow ready
blocked done stuck flaky stale wrong fine green later tomorrow yesterday morning locally staging production manually`;

export const NOUNS: readonly string[] = TOPICS.split(/\s+/);

/** Commonest first. The long tail is made of names such as `cache-worker`, as a team's own jargon is. */
export const VOCABULARY: readonly string[] = [
  ...COMMON.split(/\s+/),
  ...VERBS.split(/\s+/),
  ...NOUNS,
  ...NOUNS.flatMap((first, at) => NOUNS.slice(at + 1, at + 9).map((second) => `${first}-${second}`)),
];

export const words = (random: Random, count: number): string =>
  Array.from({ length: count }, () => random.zipf(VOCABULARY)).join(" ");

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export function prose(random: Random, count: number): string {
  const sentences: string[] = [];
  for (let left = count; left > 0; ) {
    const length = Math.min(left, random.between(6, 18));
    left -= length;
    sentences.push(capitalised(words(random, length)) + random.pick(left > 0 ? [".", ".", "?"] : [".", "?", "", ""]));
  }
  return sentences.join(" ");
}

/** A stack trace, a log or a piece of code. */
export function paste(random: Random, lines: number): string {
  const noun = (): string => random.pick(NOUNS);
  const line = random.pick([
    () => `    at ${capitalised(noun())}.${noun()} (src/${noun()}/${noun()}.ts:${random.between(1, 400)})`,
    () => `${random.pick(["INFO", "WARN", "ERROR"])} ${noun()}: ${words(random, random.between(3, 8))}`,
    () => `${"  ".repeat(random.between(0, 2))}const ${noun()} = ${noun()}.${noun()}(${noun()});`,
  ]);
  return Array.from({ length: lines }, line).join("\n");
}
