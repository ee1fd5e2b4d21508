import { App } from "@slack/bolt";
import { openReadgate } from "slack-readgate";
import { addBot } from "./bot.js";
import { modelNamed } from "./model.js";
import { poster } from "./post.js";
import { readSettings, required } from "./settings.js";

async function start(env: NodeJS.ProcessEnv): Promise<void> {
  const settings = readSettings(env);
  const token = required(env, "SLACK_BOT_TOKEN");
  const appToken = required(env, "SLACK_APP_TOKEN");
  const slackApiUrl = env.READGATE_SLACK_API_URL || undefined;
  const model = modelNamed(required(env, "MODEL"));

  const gate = await openReadgate(env);
  const app = new App({ token, appToken, socketMode: true, clientOptions: { slackApiUrl } });
  await addBot(app, settings, { gate, model, slack: poster(token, slackApiUrl) });
  await app.start();
  app.logger.info("The bot is listening.");
}

await start(process.env).catch((error: Error) => {
  process.stderr.write(`The bot did not start: ${error.message}\n`);
  process.exit(1);
});
