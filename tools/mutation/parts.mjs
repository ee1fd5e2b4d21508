const testsIn = (folder, names) => names.split(/\s+/).map((name) => `test/${folder}/${name}.test.ts`);

/**
 * Each part's source, and the tests that are run against its mutants, the likeliest to notice first. Only tests that run
 * the source in their own process can meet a mutant. `MUTATE=release npm run mutation` picks a part.
 */
const PARTS = {
  policy: {
    mutate: ["src/policy/*.ts"],
    tests: testsIn("policy", "decide every-rule new-audience scope replay refusals names"),
  },
  release: {
    mutate: ["src/gate/access/{release,boundary}.ts", "src/gate/runs/{finish,ledger,decide-steadily}.ts"],
    tests: testsIn("gate", "handed-values ledger release boundary publication tasks faults later runs masking"),
  },
  publication: {
    mutate: ["src/gate/publication/*.ts", "src/gate/turn/{finish,share,tokens}.ts"],
    tests: testsIn(
      "gate",
      `known-links recheck checks turn-steps publication saved-sources turn turn-share new-audience tasks turn-memory
      permalinks opened-up destinations urls`,
    ),
  },
};

/** These tests are about size, or start another process. */
export const LEFT_OUT = /200 KB|17,000|built command/;

export const name = process.env.MUTATE ?? "policy";
export const part = PARTS[name];
if (!part) throw new Error(`MUTATE: expected one of ${Object.keys(PARTS).join(", ")}.`);
if (process.env.MUTATE_FILES) part.tests = part.tests.filter((file) => file.match(process.env.MUTATE_FILES));
