import type { Observations } from "../domain/probe.js";
import { attempt, type Fetched, type SetupError, UsageError } from "../domain/result.js";
import { connectSlack } from "../slack/connect.js";
import { openLog } from "./log.js";
import { type Env, morePrefixes, slackSettings } from "./settings.js";

/** It needs no store. Only Slack knows a token's workspace, so the tokens are tried in turn. */
export async function probe(env: Env, channel: string, workspace?: string): Promise<Fetched<Observations>> {
  let failure: SetupError | undefined;
  for (const prefix of workspace === undefined ? [""] : ["", ...morePrefixes(env)]) {
    const slack = await attempt(() =>
      connectSlack({
        ...slackSettings(env, {}, prefix),
        observer: openLog("silent"),
        now: Date.now,
      }),
    );
    if (!slack.ok) failure ??= slack.error;
    else if ((workspace ?? slack.value.team.id) !== slack.value.team.id) await slack.value.close();
    else return slack.value.probe(channel).finally(slack.value.close);
  }
  throw failure ?? new UsageError(`No token is set for ${workspace}. \`readgate doctor\` lists the workspaces.`);
}
