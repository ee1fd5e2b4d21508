/** One line of `readgate doctor`. */
export interface Check {
  name: "settings" | "bot" | "read account" | "workspace" | "search index" | "store" | "switches" | "rules";
  /** One `failed` check means that links cannot be resolved. */
  status: "ok" | "warning" | "failed" | "skipped";
  detail: string;
  /** Where there are several workspaces: the variable that holds this one's token. */
  token?: string;
}

export const check = (name: Check["name"], status: Check["status"], detail: string): Check => ({
  name,
  status,
  detail,
});
