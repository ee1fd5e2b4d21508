import type { Tool } from "../tool.js";
import { checkLinks, checkPublication, checkSources } from "./checks.js";
import { resolveReferences } from "./resolve-references.js";
import { closeRun, openRun } from "./runs.js";
import { beginTurn, finishTurn, shareAnswer } from "./turn.js";

export const HOST_TOOLS: readonly Tool[] = [
  ...[beginTurn, finishTurn, shareAnswer],
  ...[openRun, resolveReferences, checkPublication, checkLinks, checkSources, closeRun],
];
