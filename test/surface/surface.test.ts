import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import baseline from "./baseline.json" with { type: "json" };
import { breaks } from "./compare.js";
import { typeErrors } from "./compile.js";
import { fieldsOf, flagsOf, observe } from "./observe.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

test("all that was released still works", { timeout: 300_000 }, async () => {
  expect(breaks(baseline, await observe(ROOT))).toEqual([]);
});

test("a program typed against the release still compiles", () => {
  expect(typeErrors(ROOT)).toEqual([]);
});

test.each([
  ["a removed optional field", "ttlSeconds?:", "lifeSeconds?:"],
  ["a newly required option", "scope?:", "scope:"],
  ["a narrowed parameter", "call(args: unknown", "call(args: object"],
])("%s stops that program from compiling", (_name, before, after) => {
  expect(typeErrors(ROOT, (types) => types.replace(before, after))).not.toEqual([]);
});

function after(change) {
  const changed = structuredClone(baseline);
  const { inputSchema: input, outputSchema: output } = changed.tools.open_run;
  change({ ...changed, input, output, args: input.properties });
  return breaks(baseline, changed);
}

test.each([
  ["slack_emoji is gone", ({ tools }) => delete tools.slack_emoji],
  ["open_run.scope is gone", ({ args }) => delete args.scope],
  ["open_run.scope is newly required", ({ input }) => input.required.push("scope")],
  ["open_run.scope has a narrower enum", ({ args }) => args.scope.enum.pop()],
  ["open_run.requester has a narrower pattern", ({ args }) => Object.assign(args.requester, { pattern: "^U" })],
  ["open_run.ttl_seconds has a narrower maximum", ({ args }) => args.ttl_seconds.maximum--],
  [
    "open_run.destinations[] no longer takes string",
    ({ args }) => Object.assign(args.destinations, { items: { type: "number" } }),
  ],
  ["open_run's result.key is gone", ({ output }) => delete output.properties.key],
  [
    "open_run's result.key may now be absent",
    ({ output }) => output.required.splice(output.required.indexOf("key"), 1),
  ],
  [
    "open_run's result.run may now be null",
    ({ output }) => Object.assign(output.properties.run, { type: ["string", "null"] }),
  ],
  [`Lost: ${baseline.facts.at(-1)}`, ({ facts }) => facts.pop()],
])("the baseline notices: %s", (said, change) => {
  expect(after(change)).toEqual([said]);
});

test("the surface may grow", () => {
  const grown = after(({ tools, facts, input, output, args }) => {
    tools.slack_new = { inputSchema: { type: "object" } };
    facts.push("variable READGATE_NEW");
    input.required.pop();
    args.scope.enum.push("more");
    args.ttl_seconds = { anyOf: [{ type: "string" }, { type: "number" }] };
    args.further = output.properties.further = { type: "string" };
  });
  expect(grown).toEqual([]);
});

test("a changed pattern is tried on what the released one took", () => {
  const taking = (pattern) => ({ tools: { tool: { inputSchema: { type: "string", pattern } } }, facts: [] });
  expect(breaks(taking("^[UW][A-Z]+$"), taking("^[UW][A-Z]+$|^me$"))).toEqual([]);
  expect(breaks(taking("^[UW][A-Z]+$"), taking("^U[A-Z]+$"))).toEqual(["tool has a narrower pattern"]);
});

test("a flag's value, choices and default are facts, and so is a field's type", () => {
  const help = `  --scope <scope>  what it reads (choices: "linked",\n     "workspace")\n  --port <n>  (default: 1)\n  --json`;
  expect(flagsOf(help)).toEqual([
    "--scope takes a value",
    '--scope "linked"',
    '--scope "workspace"',
    "--port takes a value",
    "--port defaults to 1",
    "--json takes no value",
  ]);
  expect(fieldsOf({ a: [{ b: 1 }], c: null })).toEqual([".a: array", ".a[].b: number", ".c: null"]);
});
