// Records the baseline from a built release: npm run surface:record -- FOLDER
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import baseline from "./baseline.json" with { type: "json" };
import { breaks } from "./compare.js";
import { typeErrors } from "./compile.js";
import { observe } from "./observe.js";

const [folder] = process.argv.slice(2);
if (folder === undefined) throw new Error("Name the folder of the built release.");
const errors = typeErrors(resolve(folder));
if (errors.length > 0) throw new Error(`program.ts does not compile against this release:\n${errors.join("\n")}`);
const surface = await observe(resolve(folder));
const broken = breaks(baseline, surface);
if (broken.length > 0) throw new Error(`This release breaks the one before:\n${broken.join("\n")}`);
writeFileSync(new URL("baseline.json", import.meta.url), `${JSON.stringify(surface, null, 2)}\n`);
