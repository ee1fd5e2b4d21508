import ts from "typescript";
import { expect, test } from "vitest";

test("the leaks in misuse.ts do not compile", { timeout: 120_000 }, () => {
  const { config } = ts.readConfigFile("tsconfig.json", ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, ".");
  const file = "test/gate/misuse.ts";
  const program = ts.createProgram([file], { ...options, rootDir: ".", noEmit: true, verbatimModuleSyntax: false });
  const problems = program.getSemanticDiagnostics(program.getSourceFile(file));
  expect(problems.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"))).toEqual([]);
});
