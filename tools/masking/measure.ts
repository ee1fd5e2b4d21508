// `npm run bench:masking [-- --errors]` measures both kinds of error on set.jsonl. docs/performance.md has the figures.
import { readFileSync } from "node:fs";
import { print } from "../../src/cli/terminal.js";
import { maskSecrets } from "../../src/quote/mask.js";

/** A text, with the parts that must be hidden and the parts that must stay. A model wrote and labelled them. */
interface Sample {
  text: string;
  secrets: string[];
  keep: string[];
}

/** Every secret in the set is invented. This sign breaks them up in the file, so that no scanner reports one. */
const BREAK = "¦";
/** A secret counts as missed if this many of its characters in a row are shown. */
const TELLING_LENGTH = 8;

const lines = readFileSync(new URL("set.jsonl", import.meta.url), "utf8")
  .replaceAll(BREAK, "")
  .trim()
  .split("\n");
const samples = lines.map((line): Sample => JSON.parse(line));

/** Characters that the text also has outside its secrets tell nothing. */
function isShown(secret: string, { text, secrets }: Sample, masked: string): boolean {
  const around = secrets.reduce((rest, each) => rest.replaceAll(each, "\0"), text);
  const length = Math.min(TELLING_LENGTH, secret.length);
  const stretches = Array.from({ length: secret.length - length + 1 }, (_, at) => secret.slice(at, at + length));
  return masked.includes(secret) || stretches.some((each) => masked.includes(each) && !around.includes(each));
}

const [missed, lost]: [string[], string[]] = [[], []];
for (const sample of samples) {
  const masked = maskSecrets(sample.text);
  const error = (part: string): string => `${JSON.stringify(part)} in ${JSON.stringify(masked)}`;
  missed.push(...sample.secrets.filter((secret) => isShown(secret, sample, masked)).map(error));
  lost.push(...sample.keep.filter((value) => !masked.includes(value)).map(error));
}

print(`${samples.length} model-labelled texts`);
for (const [title, errors, all] of [
  ["Secrets shown, whole or in part", missed, samples.flatMap(({ secrets }) => secrets).length],
  ["Ordinary values masked", lost, samples.flatMap(({ keep }) => keep).length],
] as const) {
  print(`${title}: ${errors.length} of ${all} (${((100 * errors.length) / all).toFixed(1)}%)`);
  if (process.argv.includes("--errors")) print(...errors.map((error) => `  ${error}`));
}
