import { sampleWorkspace } from "./sample.js";
import { type Sandbox, type SandboxOptions, startSandbox } from "./server.js";
import { BOT, GRID } from "./workspace/empty.js";
import type { Workspace } from "./workspace/workspace.js";

/** The sample, with the cases in which Slack's answers surprise people. */
function trialWorkspace(grid: boolean): Workspace {
  const workspace = sampleWorkspace();
  workspace.addUser({ id: "U0XENA", name: "Xena", kind: "external", withoutFlags: true });
  workspace.join("C0PARTNER", "U0XENA");
  workspace.addChannel({ id: "C0OLD", name: "old-site", members: ["U0DANA", BOT] });
  workspace.addMessage("C0OLD", { user: "U0DANA", ts: "1789420000.000100", text: "The old site is switched off." });
  workspace.archive("C0OLD");
  // Long enough for `doctor --probe` to tell which end comes first.
  const poll = workspace.addMessage("C0GENERAL", { user: "U0SAM", text: "Which day suits you for the offsite?" });
  for (const [index, day] of ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"].entries()) {
    workspace.addReply("C0GENERAL", poll, { user: index % 2 === 0 ? "U0DANA" : "U0SAM", text: `How about ${day}?` });
  }
  if (grid) {
    workspace.addUser({ id: "U0KIM", name: "Kim", kind: "sibling" });
    workspace.addGroupDm({ id: "G0ORG", members: ["U0DANA", "U0KIM", BOT] });
  }
  return workspace;
}

/** The sandbox as users get it, from the command or the package. */
export async function startTrial({ grid = false, ...options }: SandboxOptions & { grid?: boolean }): Promise<Sandbox> {
  const workspace = options.workspace ?? trialWorkspace(grid);
  if (grid) workspace.team.enterprise = GRID;
  const sandbox = await startSandbox({ ...options, workspace, maxCalls: 0 });
  // For the host's own posts.
  workspace.addScope(sandbox.botToken, "chat:write");
  return sandbox;
}
