import { App } from "@slack/bolt";
import { openReadgate } from "slack-readgate";
import { addBot } from "./bot.js";
import { poster } from "./post.js";
import { readModel, readPlaces, required } from "./settings.js";

async function start(env: NodeJS.ProcessEnv): Promise<void> {
  const places = readPlaces(env);
  const token = required(env, "SLACK_BOT_TOKEN");
  const appToken = required(env, "SLACK_APP_TOKEN");
  const slackApiUrl = env.READGATE_SLACK_API_URL || undefined;
  const model = readModel(env);

  const gate = await openReadgate(env);
  const app = new App({ token, appToken, socketMode: true, clientOptions: { slackApiUrl } });
  addBot(app, places, { gate, model, post: poster(token, slackApiUrl) });
  await app.start();
  app.logger.info("The bot is listening.");
}

await start(process.env).catch((error: Error) => {
  process.stderr.write(`The bot did not start: ${error.message}\n`);
  process.exit(1);
});
