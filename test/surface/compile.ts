import { join } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";

const PROGRAM = fileURLToPath(new URL("program.ts", import.meta.url));

/** The errors of `program.ts` against the types of the built package in `root`, as `edit` leaves them. */
export function typeErrors(root: string, edit = (types: string) => types): string[] {
  const options = {
    strict: true,
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2022,
    lib: ["lib.es2022.d.ts"],
    types: [],
    skipLibCheck: true,
    paths: {
      "slack-readgate": [join(root, "dist/index.d.ts")],
      "slack-readgate/sandbox": [join(root, "dist/sandbox/public.d.ts")],
    },
  };
  const host = ts.createCompilerHost(options);
  host.readFile = (path) => (path.startsWith(join(root, "dist")) ? edit(ts.sys.readFile(path)) : ts.sys.readFile(path));
  return ts
    .getPreEmitDiagnostics(ts.createProgram([PROGRAM], options, host))
    .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, " "));
}
