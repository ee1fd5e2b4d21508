// The bot on a stand-in for Slack, with the terminal for a Slack client.
import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import { App } from "@slack/bolt";
import { MockLanguageModelV3 } from "ai/test";
import { openReadgate } from "slack-readgate";
import { startSandbox } from "slack-readgate/sandbox";
import { addBot } from "./bot.js";
import { poster } from "./post.js";
import { readModel, readPlaces } from "./settings.js";

const PEOPLE: Record<string, string> = { dana: "U0DANA", sam: "U0SAM", lee: "U0LEE" };
const CHANNELS: Record<string, string> = { general: "C0GENERAL", frontend: "C0FRONT", secret: "C0SECRET" };

const print = (text: string): void => void process.stdout.write(`${stripVTControlCharacters(text)}\n`);

/** Stands in for a model. It repeats the blocks that came with the question, which shows what a model would be given. */
const repeater = new MockLanguageModelV3({
  async doGenerate({ prompt }) {
    const turn = prompt.findLast((message) => message.role === "user");
    const blocks = turn?.content.slice(1).flatMap((part) => (part.type === "text" ? part.text : [])) ?? [];
    return {
      content: [{ type: "text", text: blocks.join("\n\n") || "Paste a link to a thread, and I will quote it." }],
      finishReason: { unified: "stop", raw: undefined },
      usage: {
        inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
        outputTokens: { total: 0, text: 0, reasoning: 0 },
      },
      warnings: [],
    };
  },
});

const slack = await startSandbox();
const gate = await openReadgate(slack.env);
const app = new App({ signingSecret: "unused", authorize: async () => ({ botUserId: "U0BOT" }) });
const send = poster(slack.env.SLACK_BOT_TOKEN, slack.env.READGATE_SLACK_API_URL);
addBot(app, readPlaces({}), {
  gate,
  model: process.env.MODEL_URL ? readModel(process.env) : repeater,
  post(question, message) {
    const shown = "blocks" in message ? message.blocks.map(({ text }) => text.text).join("") : message.text;
    print(`bot: ${shown.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&")}\n`);
    return send(question, message);
  },
});

print(`Type a message to the bot, or end with Ctrl-D. Try these links in a DM, then in #general, then as Sam:
  ${slack.links.public}  (public)
  ${slack.links.private}  (private: Dana is in it, Sam is not)
/dana, /sam and /lee (a guest) change who asks. /dm, /general, /frontend and /secret change where.
${process.env.MODEL_URL ? "" : "MODEL_URL is not set, so a stand-in repeats what a model would be given.\n"}`);

let [person, place] = ["dana", "dm"];

async function say(text: string): Promise<void> {
  const user = String(PEOPLE[person]);
  const event = slack.say({ user, channel: CHANNELS[place] ?? user.replace("U", "D"), text });
  await app.processEvent({ body: { type: "event_callback", event }, ack: async () => {} });
}

const lines = createInterface({ input: process.stdin, output: process.stdout });
const prompt = (): void => {
  lines.setPrompt(`${person} in ${place === "dm" ? "a DM" : `#${place}`}> `);
  process.stdout.write(lines.getPrompt());
};
prompt();
for await (const line of lines) {
  const command = /^\/(\w*)/.exec(line)?.[1];
  if (command === undefined) await say(line).catch((error: Error) => print(error.message));
  else if (Object.hasOwn(PEOPLE, command)) person = command;
  else if (command === "dm" || Object.hasOwn(CHANNELS, command)) place = command;
  else print("There is no such person or place.");
  prompt();
}
await gate.close();
await slack.close();
