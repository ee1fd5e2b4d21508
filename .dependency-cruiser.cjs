const CORE = {
  domain: [],
  policy: [],
  quote: [],
  markdown: [],
  gate: ["policy", "quote", "markdown"],
  catalog: ["gate", "quote"],
  slack: ["extract", "net"],
  net: [],
  extract: [],
  store: [],
  admin: ["gate", "policy"],
};
const FACE = ["app", "catalog", "admin"];

/** What each folder of src may import, besides itself and `domain`. docs/code.md has the same table. */
const layers = {
  ...CORE,
  app: Object.keys(CORE),
  transport: FACE,
  library: [...FACE, "markdown"],
  // The pages and the commands cannot disagree, since both ask `admin`.
  console: ["admin"],
  // Sign-in adds routes to the HTTP server, and its pages are drawn with the console's helpers.
  signin: ["app", "transport", "console"],
  // The command starts the other faces and the sandbox. test/cli/bundle.test.ts holds it to loading them lazily.
  cli: [...FACE, "transport", "console", "signin", "sandbox"],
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
    {
      // An agent's tool is not trusted, so it can reach only the gate's API for tools and a few pure helpers.
      name: "tools-use-the-api",
      severity: "error",
      from: { path: "^src/catalog/agent/" },
      to: {
        pathNot: [
          "^src/(catalog/(agent/|(api|scopes|shapes)\\.ts$)|domain/(matching|thread|ts)\\.ts$)",
          "node_modules/minisearch/",
        ],
      },
    },
    { name: "policy-is-pure", severity: "error", from: { path: "^src/policy/" }, to: { pathNot: "^src/" } },
    onlyIn("one-mcp-file", "@modelcontextprotocol", "^src/transport/mcp\\.ts$"),
    onlyIn("oauth-in-signin", "oidc-provider", "^src/signin/"),
    onlyIn("one-slack-client", "@slack", "^src/slack/"),
    onlyIn("commander-in-cli", "commander", "^src/cli/"),
    { name: "nothing-imports-cli", severity: "error", from: { pathNot: "^src/cli/" }, to: { path: "^src/cli/" } },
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
