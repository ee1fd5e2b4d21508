// Vitest loads this as a test file that never ends. It runs the real tests one at a time, as plugins.mjs asks.
import { on } from "node:events";
import { resolve } from "node:path";
import { collectTests, startTests } from "@vitest/runner";
import { getTests } from "@vitest/runner/utils";
import { vi } from "vitest";
import { LEFT_OUT, part } from "./parts.mjs";

/** For a quick first pass: a mutant survives once this many tests have passed, apart from those that cost nothing. */
const MAX_TESTS = Number(process.env.MUTATE_TESTS ?? Infinity);

globalThis.__stryker__ ??= {};
/** The instrumented source reads the active mutant from here, and writes its coverage here. */
const stryker = globalThis.__stryker__;
const runner = {
  config: globalThis.__vitest_worker__.config,
  importFile: (path) => import(path),
  trace: (_name, attributes, work = attributes) => work(),
};

let loaded = new Map();
let isLoadedWithMutant = false;
/** Neighbouring mutants tend to fail the same test, so the latest killers go first. */
let killers = [];
const allIds = [];
/** The least time that each test has taken. Until it has run, a test counts as one of middling cost. */
const cpuMs = new Map();

/** The tests of one file, by id. It throws if the file cannot be loaded. */
async function testsOf(file) {
  if (!loaded.has(file)) {
    const [suite] = await collectTests([resolve(file)], runner);
    if (suite.result?.errors) throw new Error(suite.result.errors[0].message);
    const tests = new Map();
    for (const test of getTests(suite)) {
      const id = `${file}#${test.fullTestName}`;
      if (!LEFT_OUT.test(id) && id.match(process.env.MUTATE_NAMED ?? ""))
        tests.set(tests.has(id) ? `${id} (${tests.size})` : id, test);
    }
    loaded.set(file, tests);
  }
  return loaded.get(file);
}

/** Runs one test, and returns the message of its failure, if any. */
async function failureOf(id) {
  const test = (await testsOf(id.split("#")[0])).get(id);
  // A name that is made from the source may change with it, which is no failure.
  if (!test) return undefined;
  test.file.tasks = [test];
  test.file.result = test.result = undefined;
  const before = process.cpuUsage();
  await startTests([], { ...runner, onCollected: (files) => files.push(test.file) });
  const { user, system } = process.cpuUsage(before);
  if (test.result.state === "pass") cpuMs.set(id, Math.min(cpuMs.get(id) ?? Infinity, (user + system) / 1000));
  vi.restoreAllMocks();
  return test.result.state === "fail" ? String(test.result.errors[0].message) : undefined;
}

async function dryRun() {
  const tests = [];
  for (const id of allIds) {
    const [fileName] = id.split("#");
    const startedAt = performance.now();
    stryker.currentTestId = id;
    const failureMessage = await failureOf(id);
    stryker.currentTestId = undefined;
    const timeSpentMs = performance.now() - startedAt;
    tests.push({
      id,
      name: id,
      fileName: resolve(fileName),
      timeSpentMs,
      status: failureMessage ? 1 : 0,
      failureMessage,
    });
  }
  return { status: "complete", tests, mutantCoverage: stryker.mutantCoverage };
}

function unload() {
  vi.resetModules();
  loaded = new Map();
}

async function mutantRun({ activeMutant, mutantActivation, testFilter, hitLimit }) {
  // A static mutant is in code that runs when its module loads.
  const isStatic = mutantActivation === "static";
  if (isStatic || isLoadedWithMutant) unload();
  isLoadedWithMutant = isStatic;
  const reaching = new Set(testFilter ?? allIds);
  const all = [...new Set([...killers, ...allIds])].filter((id) => reaching.has(id));
  const between = (fromMs, toMs) =>
    all.filter((id) => (cpuMs.get(id) ?? 100) >= fromMs && (cpuMs.get(id) ?? 100) < toMs);
  const ids = [...between(0, 15), ...[...between(15, 300), ...between(300, Infinity)].slice(0, MAX_TESTS)];

  for (const [at, id] of ids.entries()) {
    Object.assign(stryker, { activeMutant: activeMutant.id, hitCount: 0, hitLimit });
    const failureMessage = await failureOf(id).catch(String);
    const isLooping = stryker.hitCount > hitLimit;
    stryker.activeMutant = undefined;
    if (failureMessage === undefined) continue;

    // A failure counts only if the same test then passes without the mutant, so a busy machine kills nothing.
    if (isStatic) unload();
    const anyway = await failureOf(id);
    if (anyway !== undefined) {
      unload();
      return { status: "error", errorMessage: `${id} also fails without the mutant: ${anyway}` };
    }
    if (isLooping) return { status: "timeout", reason: "It loops without end." };
    if (failureMessage.startsWith("Test timed out")) return { status: "timeout", reason: id };
    killers = [...new Set([id, ...killers])].slice(0, 12);
    return { status: "killed", killedBy: [id], failureMessage, nrOfTests: at + 1 };
  }
  return { status: "survived", nrOfTests: ids.length };
}

for (const file of part.tests) allIds.push(...(await testsOf(file)).keys());
const channel = new BroadcastChannel("mutation");
channel.postMessage("ready");
for await (const [{ data }] of on(channel, "message")) {
  channel.postMessage(await (data.activeMutant ? mutantRun(data) : dryRun()));
}
