// Replaces the command that tsc wrote with a bundle, which starts sooner and in less memory. The library and the
// document worker stay as tsc wrote them.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const CHUNKS = "dist/bundle";

/** Native, or loaded only by the commands and processes that need them. */
const EXTERNAL = ["libsql", "pg", "pino", "prom-client", "unpdf", "mammoth"];

/** Bundled CommonJS packages load Node's own modules through `require`. */
const REQUIRE = `import { createRequire as requireFrom } from "node:module";
const require = requireFrom(import.meta.url);`;

/** esbuild keeps all of zod, with its 50 languages, for `{ z }`, and only what is used for `* as z`. */
const usedZodOnly = {
  name: "used-zod-only",
  setup({ onLoad }) {
    onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      loader: "ts",
      contents: readFileSync(path, "utf8").replace('import { z } from "zod"', 'import * as z from "zod"'),
    }));
  },
};

/** The MCP SDK's server loads ajv to check the forms that it has a client fill in. readgate sends none. */
const serverWithoutAjv = {
  name: "server-without-ajv",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /\/ajv-provider\.js$/ }, ({ importer }) =>
      importer.endsWith(join("server", "index.js")) ? { path: "ajv-provider", namespace: "left-out" } : undefined,
    );
    onLoad({ filter: /^/, namespace: "left-out" }, () => ({
      contents: `export class AjvJsonSchemaValidator {
        getValidator() { throw new Error("The command is bundled without ajv. See tools/bundle.mjs."); }
      }`,
    }));
  },
};

function licenceOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  if (files.length === 0) throw new Error(`${name} has no licence file to ship. Add it to EXTERNAL.`);
  const texts = files.map((file) => readFileSync(join(folder, file), "utf8").trim());
  return [`==== ${name} ${version} (${license}) ====`, ...texts].join("\n\n");
}

rmSync(CHUNKS, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: { "cli/main": "src/cli/main.ts" },
  outdir: "dist",
  chunkNames: "bundle/[name]-[hash]",
  bundle: true,
  // Each dynamic import stays a file that is read on first use.
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  external: EXTERNAL,
  banner: { js: REQUIRE },
  plugins: [usedZodOnly, serverWithoutAjv],
  // Names are kept, so that a logged stack still says where it was.
  minifyWhitespace: true,
  lineLimit: 200,
  metafile: true,
  logLevel: "warning",
});

const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
const packages = new Set(bundled.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
writeFileSync(join(CHUNKS, "LICENSES.txt"), `${[...packages].sort().map(licenceOf).join("\n\n")}\n`);
