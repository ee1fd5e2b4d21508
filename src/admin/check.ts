/** One line of `readgate doctor`. */
export interface Check {
  name:
    | "settings"
    | "bot"
    | "read account"
    | "workspace"
    | "search index"
    | "sign-in"
    | "store"
    | "switches"
    | "rules"
    | "recent calls";
  /** One `failed` check makes `doctor` exit with code 1. */
  status: "ok" | "warning" | "failed" | "skipped";
  detail: string;
  /** Where there are several workspaces: the variable that holds this one's token. */
  token?: string;
  /** The one workspace that a check of the store is about. */
  workspace?: string;
}

export const check = (name: Check["name"], status: Check["status"], detail: string): Check => ({
  name,
  status,
  detail,
});

/** The overall health, which the console, `/healthz` and `doctor` all report. */
export type Verdict = "ok" | "degraded" | "failing";

/** Whether something needs mending. A warning that the manager has stopped a person or a task does not count. */
export const isFault = ({ name, status }: Check): boolean =>
  status === "failed" || (status === "warning" && name !== "switches");

/** The failed checks that stop reads in every workspace. Without its read account, the bot still reads, and hosts need no sign-in. */
export function fatalChecks(checks: Check[], workspaces = 1): Check[] {
  const failed = checks.filter(
    ({ name, status }) => status === "failed" && name !== "read account" && name !== "sign-in",
  );
  return failed.filter(
    ({ name, token, workspace }) =>
      (token ?? workspace) === undefined || failed.filter((other) => other.name === name).length >= workspaces,
  );
}

export function verdictOf(checks: Check[], workspaces = 1): Verdict {
  if (fatalChecks(checks, workspaces).length > 0) return "failing";
  return checks.some(isFault) ? "degraded" : "ok";
}
