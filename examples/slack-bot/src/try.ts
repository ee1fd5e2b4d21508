// The bot on a stand-in for Slack, with the terminal for a Slack client.
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import { App } from "@slack/bolt";
import { openReadgate } from "slack-readgate";
import { startSandbox } from "slack-readgate/sandbox";
import { addBot } from "./bot.js";
import { modelNamed } from "./model.js";
import { poster } from "./post.js";
import { readSettings } from "./settings.js";

const PEOPLE: Record<string, string> = { dana: "U0DANA", sam: "U0SAM", lee: "U0LEE" };
const CHANNELS: Record<string, string> = { general: "C0GENERAL", frontend: "C0FRONT", secret: "C0SECRET" };

const print = (text: string): void => void process.stdout.write(`${stripVTControlCharacters(text)}\n`);

const model = modelNamed(process.env.MODEL || "scripted");
const slack = await startSandbox({
  onPost: ({ user, shown }) => print(`bot${user ? ", to you alone" : ""}: ${shown}\n`),
});
const gate = await openReadgate(slack.env);
const app = new App({ signingSecret: "unused", authorize: async () => ({ botUserId: "U0BOT", botId: "B0BOT" }) });
await addBot(app, readSettings({ BOT_DATA: dirname(slack.env.READGATE_STORE) }), {
  gate,
  model,
  slack: poster(slack.env.SLACK_BOT_TOKEN, slack.env.READGATE_SLACK_API_URL),
});

print(`Type a message to the bot, or end with Ctrl-D. Try these links in a DM, then in #general, then as Sam:
  ${slack.links.public}  (public)
  ${slack.links.private}  (private: Dana is in it, Sam is not)
/dana, /sam and /lee (a guest) change who asks. /dm, /general, /frontend and /secret change where. /share presses Share.
${process.env.MODEL ? "" : "MODEL is not set, so a stand-in repeats what a model would be given.\n"}`);

let [person, place] = ["dana", "dm"];
/** The first question in each channel starts the thread that later ones continue. */
const threads = new Map<string, string>();

const deliver = (body: object): Promise<void> => app.processEvent({ body, ack: async () => {} });

async function say(text: string): Promise<void> {
  const user = String(PEOPLE[person]);
  const channel = CHANNELS[place] ?? user.replace("U", "D");
  const event = slack.say({ user, channel, text, threadTs: threads.get(channel) });
  if (place !== "dm" && !threads.has(channel)) threads.set(channel, event.ts);
  await deliver({ type: "event_callback", event });
}

async function pressShare(): Promise<void> {
  const offer = slack.privatePosts.findLast(({ user, shown }) => user === PEOPLE[person] && shown.endsWith("[Share]"));
  if (offer) await deliver(slack.click(offer));
  else print("You have no private answer to share.");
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
  else if (command === "share") await pressShare();
  else if (Object.hasOwn(PEOPLE, command)) person = command;
  else if (command === "dm" || Object.hasOwn(CHANNELS, command)) place = command;
  else print("There is no such person or place.");
  prompt();
}
await gate.close();
await slack.close();
