import type { Observations } from "../domain/probe.js";
import type { Fetched } from "../domain/result.js";
import { connectSlack } from "../slack/connect.js";
import { openLog } from "./log.js";
import { type Env, slackSettings } from "./settings.js";

/** With the bot alone, and no store. */
export async function probe(env: Env, channel: string): Promise<Fetched<Observations>> {
  const options = { ...slackSettings(env), account: undefined, observer: openLog("silent"), now: Date.now };
  const slack = await connectSlack(options);
  return slack.probe(channel).finally(slack.close);
}
