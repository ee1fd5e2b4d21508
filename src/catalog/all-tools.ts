// These are kept out of catalog.ts, so that a process which serves only an agent never loads the host's tools.
import { AGENT_TOOLS } from "./catalog.js";
import { HOST_TOOLS } from "./host/tools.js";
import type { Caller, Tool } from "./tool.js";

export const TOOLS: readonly Tool[] = [...HOST_TOOLS, ...AGENT_TOOLS];

export const toolsFor = (role: Caller["role"]): Tool[] => TOOLS.filter((tool) => tool.role === role);
