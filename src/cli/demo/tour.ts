import type { CallTool } from "../../catalog/catalog.js";
import { SAMPLE, shownIn } from "../../sandbox/index.js";
import { print } from "../terminal.js";

type Result = Awaited<ReturnType<CallTool>>;
type Data = Record<string, unknown>;

/** Stands in for what a model would write about the private thread. */
const SUMMARY = "The acquisition is code-named **Bluebird**.";

const textOf = (result: Result): string => (result.ok ? result.value.parts.join("\n") : result.error.message);
const dataOf = (result: Result): Data => (result.ok && result.value.data) || {};
const wordsIn = (messages: unknown): string =>
  shownIn((messages as { blocks: object[] }[]).flatMap(({ blocks }) => blocks)) || "(nothing)";

const show = (step: string, text: string): void => print(`   ${step}`, text.replace(/^/gm, "     │ "));

/** Plays the host. Every line that is printed after a bar comes from the server. */
export async function tour(callTool: CallTool): Promise<void> {
  const host = (tool: string, args: object): Promise<Result> => callTool({ role: "host" }, tool, args);

  async function ask(title: string, origin: string, link: string): Promise<Data> {
    const text = `Sum up ${link}`;
    print("", title, `   "${text}"`);
    const begun = await host("begin_turn", { requester: "U0DANA", origin, text, private_answers: true });
    show("The model is given", textOf(begun));
    return dataOf(begun);
  }

  await ask("1. Dana asks in #general about a thread in #frontend.", "C0GENERAL", SAMPLE.thread.link);

  const { key } = await ask(
    "2. A guest has planted a link in a thread. Dana asks in her DM.",
    "D0DANA",
    SAMPLE.planted.link,
  );
  const followed = await callTool({ role: "agent", key: String(key) }, "slack_thread", { link: SAMPLE.secret.link });
  show("The model obeys, and calls slack_thread on the planted link", textOf(followed));

  await ask("3. Dana asks about a thread in #hr, which is private. She is not in it.", "D0DANA", SAMPLE.hr.link);

  const { run } = await ask(
    "4. Dana asks in #general about a private thread that she can read.",
    "C0GENERAL",
    SAMPLE.secret.link,
  );
  const finished = dataOf(await host("finish_turn", { run, text: SUMMARY }));
  show("#general sees", wordsIn(finished.messages));
  show("Only Dana sees", `${wordsIn(finished.private_messages)}\n[Share] ${finished.audience}`);

  print("", "5. Dana has read the answer, and presses Share.");
  const offer = { share: finished.share, origin: "C0GENERAL", text: finished.private_text };
  show("#general sees", wordsIn(dataOf(await host("share_answer", { ...offer, requester: "U0DANA" })).messages));
}
