import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { PRODUCT } from "../src/domain/product.js";
import { GENERATED } from "../tools/generated.js";

const read = (path: string) => readFileSync(new URL(`../${path}`, import.meta.url), "utf8");

test.each(Object.keys(GENERATED))("%s is what the catalog generates", (path) => {
  expect(read(path), "Run `npm run generate`.").toBe(GENERATED[path]);
});

test("the server reports the package's version", () => {
  expect(PRODUCT.version).toBe(JSON.parse(read("package.json")).version);
});
