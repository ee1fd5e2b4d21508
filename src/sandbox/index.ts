export { shownIn } from "./api/posting.js";
export { loadExport } from "./export/load.js";
export { SAMPLE, sampleWorkspace } from "./sample.js";
export { type Sandbox, type SandboxOptions, startSandbox } from "./server.js";
export { ACCOUNT_SCOPES, BETA, BOT_SCOPES, emptyWorkspace, GRID } from "./workspace/empty.js";
export type { Workspace } from "./workspace/workspace.js";
