import { readFileSync } from "node:fs";
import ts from "typescript";

const FILES = ["turn-types", "types"];
/** These only mirror the types of a framework or of the runtime, or have no member that a host may use. */
const LEFT_OUT = ["Signal", "AiSdkResult", "AiSdkTool", "OpenAiAgentsTool", "Memory"];

function declarations(name: string): string[] {
  const text = readFileSync(new URL(`../src/library/${name}.ts`, import.meta.url), "utf8");
  return ts
    .createSourceFile(name, text, ts.ScriptTarget.Latest, true)
    .statements.filter((node) => ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node))
    .filter((node) => !LEFT_OUT.includes(node.name.text))
    .flatMap((node) => [`## ${node.name.text}`, "", "```ts", node.getFullText().trim(), "```", ""]);
}

/** docs/types.md. */
export const typeReference = (): string =>
  [
    "# The library's types",
    "",
    "<!-- Made from src/library by `npm run generate`. -->",
    "",
    "[`openReadgate` and `connectReadgate`](library.md) give a `Readgate`. The other types are what its calls take and return.",
    "",
    ...FILES.flatMap(declarations),
  ].join("\n");
