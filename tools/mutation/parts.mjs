/** Each part's source, and the tests that are run against its mutants. `MUTATE=release npm run mutation` picks one. */
const PARTS = {
  policy: { mutate: ["src/policy/**/*.ts"], tests: ["test/policy/*.test.ts", "test/generated.test.ts"] },
  release: {
    mutate: ["src/gate/access/{release,boundary}.ts", "src/gate/runs/{finish,ledger,decide-steadily}.ts"],
    tests: ["test/{gate,catalog}/*.test.ts"],
  },
  publication: {
    mutate: ["src/gate/publication/*.ts", "src/gate/turn/{finish,share,tokens}.ts"],
    tests: ["test/gate/*.test.ts"],
  },
};

export const name = process.env.MUTATE ?? "policy";
export const part = PARTS[name];
if (!part) throw new Error(`MUTATE: expected one of ${Object.keys(PARTS).join(", ")}.`);
