// Builds dist: one bundle for every entry that package.json names, and the types of the exported ones.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "esbuild";

/** Native, or loaded only by the commands and processes that need them. */
const EXTERNAL = [
  "@humanwhocodes/momoa",
  "libsql",
  "oidc-provider",
  "pg",
  "pino",
  "prom-client",
  "unpdf",
  "dingbat-to-unicode",
  "saxes",
];

/** Data that is read at run time, through the `imports` of package.json. */
const COPIED = { "dist/cmaps": "node_modules/pdfjs-dist/cmaps" };

const REQUIRE = `import { createRequire as requireFrom } from "node:module";
const require = requireFrom(import.meta.url);`;

const { bin, exports, imports } = JSON.parse(readFileSync("package.json", "utf8"));
const sourceOf = (built) => built.replace(/^(\.\/)?dist\/(.*)\.js$/, "src/$2.ts");
const exported = Object.values(exports).map((entry) => sourceOf(entry.default));
const started = [...Object.values(bin), ...Object.values(imports)].filter((path) => path.endsWith(".js")).map(sourceOf);

/**
 * The MCP SDK builds a schema for every message of the protocol as it loads, and a server uses few of them. Marking each
 * as free of side effects lets the bundler leave the rest out.
 */
const withoutUnusedSchemas = {
  name: "without-unused-schemas",
  setup: ({ onLoad }) =>
    onLoad({ filter: /@modelcontextprotocol.core.dist.schemas-.*\.mjs$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(
        /^(const \w+Schema =) ((?:.*\n(?=[\t})\]]))*.*);$/gm,
        "$1 /* @__PURE__ */ (() => $2)();",
      ),
    })),
};

/** Slack's client copies and serializes every answer for a debug line, although we give it a logger that drops them all. */
const withoutDebugLines = {
  name: "without-debug-lines",
  setup: ({ onLoad }) =>
    onLoad({ filter: /@slack.web-api.dist.WebClient\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replaceAll("this.logger.debug(", "false && this.logger.debug("),
    })),
};

function licenceOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  if (files.length === 0) throw new Error(`${name} has no licence file to ship. Add it to EXTERNAL.`);
  const texts = files.map((file) => readFileSync(join(folder, file), "utf8").trim());
  return [`==== ${name} ${version} (${license}) ====`, ...texts].join("\n\n");
}

/**
 * Node's own modules and libsql are loaded with `require`. An `import` of the first also loads all that they export lazily,
 * such as Web Crypto, and one of the second starts a parser for CommonJS. Bundled CommonJS packages need `require` anyway.
 */
function withRequire(text) {
  const code = text.replace(
    /\bimport\s*(\{(?![^}]*\bdefault\b)[\w\s,$]*\}|[\w$]+)\s*from\s*("node:[\w/]+"|"libsql");/g,
    (_statement, names, id) => `var ${names.replace(/\s+as\s+/g, ":")}=require(${id});`,
  );
  return /\brequire\b/.test(code) ? code.replace(/^(#!.*\n)?/, `$1${REQUIRE}\n`) : code;
}

/** One character beyond Latin-1 doubles the memory that a file's code takes, and esbuild leaves those of patterns as they are. */
const asAscii = (code) =>
  code.replace(/(?<!\\)[\u0100-\uffff]/g, (wide) => `\\u${wide.charCodeAt(0).toString(16).padStart(4, "0")}`);

async function bundle() {
  const { metafile, outputFiles } = await build({
    entryPoints: [...started, ...exported],
    outbase: "src",
    outdir: "dist",
    chunkNames: "bundle/[name]-[hash]",
    bundle: true,
    // Each dynamic import stays a file that is read on first use, and the entries share what they have in common.
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    external: EXTERNAL,
    plugins: [withoutUnusedSchemas, withoutDebugLines],
    alias: { "@modelcontextprotocol/server/_shims": "./tools/no-ajv.mjs" },
    // Names are kept, so that a logged stack still says where it was.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    metafile: true,
    write: false,
    logLevel: "warning",
  });
  for (const { path, text } of outputFiles) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, asAscii(withRequire(text)), { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
  const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
  const packages = new Set(bundled.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  writeFileSync("dist/bundle/LICENSES.txt", `${[...packages].sort().map(licenceOf).join("\n\n")}\n`);
}

/** Writes only the declarations that the exports lead to. Checking is left to `npm run typecheck`. */
async function declare() {
  const { default: ts } = await import("typescript");
  const { options } = ts.convertCompilerOptionsFromJson(JSON.parse(readFileSync("tsconfig.json")).compilerOptions, ".");
  const program = ts.createProgram(exported, { ...options, noCheck: true, emitDeclarationOnly: true });
  const sources = new Set(exported);
  for (const source of sources) {
    const { diagnostics } = program.emit(program.getSourceFile(source), (path, text) => {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
      for (const { fileName } of ts.preProcessFile(text).importedFiles) {
        if (fileName.startsWith(".")) sources.add(join(dirname(source), fileName.replace(/\.js$/, ".ts")));
      }
    });
    if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options)));
  }
}

rmSync("dist", { recursive: true, force: true });
await bundle();
for (const [to, from] of Object.entries(COPIED)) cpSync(from, to, { recursive: true });
if (!process.argv.includes("--no-types")) await declare();
