import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { promisify } from "node:util";
import Database from "libsql";
import { figure, interleaved, ratio, table } from "../measure.js";
import { MAIN, readgateHost } from "../readgate.js";
import { staged } from "../stage.js";
import { company } from "../workspace.js";

const AUDIT_ROWS = 1_000_000;
const ROWS_PER_TASK = 5;
const DAYS = 90;
const ROUNDS = { warmUps: 1, samples: 7 };

/** Each page, with the flags of `readgate audit` that ask the same. */
const PAIRS = {
  activity: "--since 7d --last 50",
  "activity?show=refused": "--outcome refused --since 7d --last 50",
  "activity?period=all": "--last 50",
  "person?id=U0P17": "--requester U0P17 --summary",
  "channel?id=C0P17": "--channel C0P17 --summary",
  [`request?id=run_${"3e8".padStart(24, "0")}`]: "--task task-1000",
  overview: "--summary --since 7d",
  access: "--summary --since 7d",
};

/** An even 90 days of 500 people and 200 channels, with one decision in ten refused. */
function fill(file: string, workspace: string): void {
  const db = new Database(file);
  const tasks = `WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < ${AUDIT_ROWS - 1}),
    calls AS (SELECT i, i / ${ROWS_PER_TASK} AS t,
      ${Date.now()} - (${AUDIT_ROWS} - i) * ${(DAYS * 86_400_000) / AUDIT_ROWS} AS at_ms FROM n)`;
  db.exec(`${tasks} INSERT INTO audit (workspace, at_ms, run, task, requester, tool, source, destination, outcome, rule, messages, duration_ms)
    SELECT '${workspace}', at_ms, printf('run_%024x', t), 'task-' || t, 'U0P' || (t * 7919 % 500), 'slack_thread',
      'C0P' || (i * 104729 % 199), 'C0P' || (t % 200), iif(i % 10, 'allowed', 'refused'),
      iif(i % 10, 'public-source', iif(i % 20, 'private-source', 'not-invited')), 12, 200 FROM calls;
    ${tasks} INSERT INTO runs (id, key_hash, workspace, task, requester, origin, scope, destinations, origin_is_source, opened_at_ms, expires_at_ms)
    SELECT printf('run_%024x', t), hex(randomblob(32)), '${workspace}', 'task-' || t, 'U0P' || (t * 7919 % 500),
      'C0P' || (t % 200), 'linked', '[]', 1, at_ms, at_ms + 3600000 FROM calls WHERE i % ${ROWS_PER_TASK} = 0;
    PRAGMA wal_checkpoint(TRUNCATE)`);
  db.close();
}

export function consolePages(): Promise<string> {
  return staged(company(), 0, async (stage) => {
    const { botToken, apiUrl, workspace } = stage.sandbox;
    const env = {
      SLACK_BOT_TOKEN: botToken,
      READGATE_SLACK_API_URL: apiUrl,
      READGATE_STORE: join(stage.folder(), "full.db"),
    };
    await (await readgateHost(stage, env)).client.close();
    fill(env.READGATE_STORE, workspace.team.id);

    const server = spawn(process.execPath, [MAIN, "console"], { env });
    try {
      const [link = ""] = /http\S+/.exec(String(await once(server.stdout, "data"))) ?? [];
      const [cookie = ""] = (await fetch(link, { redirect: "manual" })).headers.getSetCookie();
      const rows: string[][] = [];
      for (const [page, flags] of Object.entries(PAIRS)) {
        const browse = async (): Promise<void> => {
          const response = await fetch(new URL(`${workspace.team.id}/${page}`, link), {
            headers: { cookie },
            redirect: "error",
          });
          await response.text();
          if (!response.ok) throw new Error(`${page} answered ${response.status}.`);
        };
        const list = () => promisify(execFile)(process.execPath, [MAIN, "audit", ...flags.split(" ")], { env });
        const [pageMs = 0, commandMs = 0] = await interleaved([browse, list], ROUNDS);
        rows.push([
          `\`${page}\``,
          `\`${flags}\``,
          figure(pageMs, "ms"),
          figure(commandMs, "ms"),
          ratio(pageMs, commandMs),
        ]);
      }
      return table(["Page", "Flags of `readgate audit`", "Page", "Command", "Ratio"], rows);
    } finally {
      server.kill();
    }
  });
}
