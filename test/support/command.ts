import { execFile } from "node:child_process";
import { MAIN } from "./server.js";

/** Runs the built command to its end, with these variables alone. */
export const readgate = (args: string[], env: Record<string, string> = {}, input = "") =>
  new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(process.execPath, [MAIN, ...args], { env, maxBuffer: 1e8 }, (_error, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
    child.stdin.on("error", () => {}).end(input);
  });
