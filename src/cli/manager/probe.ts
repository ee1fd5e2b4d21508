import { type Finding, probeSlack } from "../../admin/probe.js";
import type { Env } from "../../app/settings.js";
import { print } from "../terminal.js";
import { withInstallation } from "./installation.js";
import { jsonLine, report, table } from "./output.js";

function rowsOf({ status, unsafe, assumption, meaning }: Finding): string[][] {
  const label = unsafe ? "UNSAFE" : status.replace("_", " ");
  return [[label, assumption], ...(meaning ? [["", `  ${meaning}`]] : [])];
}

export async function runProbe(
  channel: string,
  flags: { json?: boolean; workspace?: string },
  env: Env,
): Promise<void> {
  const probed = await withInstallation(env, (installation) => probeSlack(installation, channel, flags.workspace));
  const { findings, grid, lookups_ms: lookupsMs } = probed;
  const isUnsafe = findings.some(({ unsafe }) => unsafe);
  if (isUnsafe) process.exitCode = 1;

  if (flags.json) return print(jsonLine(probed));
  const total = (wanted: Finding["status"]): number => findings.filter(({ status }) => status === wanted).length;
  report([
    ...table(findings.flatMap(rowsOf)),
    "",
    `Enterprise Grid: ${grid ? "yes" : "no"}. Lookups in ms: ${lookupsMs.join(" ") || "none"}.`,
    `${total("held")} held, ${total("differed")} differed, ${total("not_tried")} could not be tried.`,
    ...(isUnsafe ? ["Do not rely on readgate in this workspace until the UNSAFE finding is understood."] : []),
    "This report holds no text, name or id, and is safe to share.",
  ]);
}
