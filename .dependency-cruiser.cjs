/** What each folder of src may import, besides itself and `domain`. `cli` and `index.ts` wire them all. */
const layers = {
  domain: [],
  policy: [],
  quote: [],
  gate: ["policy", "quote"],
  net: [],
  slack: ["extract", "net"],
  extract: [],
  store: [],
  catalog: ["gate", "quote"],
  transport: ["catalog", "gate", "net"],
  library: ["catalog", "gate", "net", "transport"],
  sandbox: [],
};

const onlyIn = (name, packages, path) => ({
  name,
  severity: "error",
  from: { path: "^src/", pathNot: path },
  to: { path: `node_modules/(${packages})/` },
});

module.exports = {
  forbidden: [
    ...Object.entries(layers).map(([folder, allowed]) => ({
      name: `${folder}-imports`,
      severity: "error",
      from: { path: `^src/${folder}/` },
      to: { path: "^src/", pathNot: `^src/(${[folder, "domain", ...allowed].join("|")})/` },
    })),
    { name: "policy-is-pure", severity: "error", from: { path: "^src/policy/" }, to: { pathNot: "^src/" } },
    onlyIn("one-mcp-file", "@modelcontextprotocol", "^src/transport/mcp\\.ts$"),
    onlyIn("one-slack-client", "@slack", "^src/slack/"),
    onlyIn("drivers-in-store", "libsql|pg", "^src/store/"),
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    { name: "resolvable", severity: "error", from: {}, to: { couldNotResolve: true } },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
