// Stryker's own Vitest runner loads the whole server again for each mutant, which takes far longer than the tests do.
// This one starts Vitest once, and has worker.mjs switch mutants in the modules that are already loaded.
import { once } from "node:events";
import { createVitest } from "vitest/node";

class WarmVitest {
  #channel = new BroadcastChannel("mutation");
  #vitest;

  capabilities = () => ({ reloadEnvironment: true });
  dryRun = () => this.#ask({});
  mutantRun = (options) => this.#ask(options);

  async init() {
    this.#vitest = await createVitest("test", {
      config: false,
      watch: false,
      pool: "threads",
      include: ["tools/mutation/worker.mjs"],
      testTimeout: 30_000,
      env: { READGATE_TEST_LINK_RUNS: "20" },
      reporters: [{}],
    });
    const ended = this.#vitest.start().then(({ testModules }) => {
      throw new Error(`The worker ended: ${testModules[0]?.errors()[0]?.message}`);
    });
    await Promise.race([once(this.#channel, "message"), ended]);
  }

  async #ask(request) {
    this.#channel.postMessage(request);
    const [{ data }] = await once(this.#channel, "message");
    return data;
  }
}

/** The sentences of the rules decide nothing. */
const ruleWording = {
  shouldIgnore({ node, hub }) {
    const isSentence = node.type === "TemplateLiteral" || (node.type === "StringLiteral" && node.value.includes(" "));
    return isSentence && hub.file.opts.filename.endsWith("policy/rules.ts") ? "The wording of a rule." : undefined;
  },
};

export const strykerPlugins = [
  { kind: "TestRunner", name: "warm-vitest", injectableClass: WarmVitest },
  { kind: "Ignore", name: "rule-wording", value: ruleWording },
];
