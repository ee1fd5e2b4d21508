// Compiled by types.test.ts, and never run. Each marked line must fail to compile, and no other.
// boundary.test.ts runs the leaks that types cannot stop.
import {
  type Answer,
  agentTool,
  answer,
  type Failure,
  join,
  type Message,
  type Outcome,
  ok,
  type Quoter,
  type Slack,
  type Source,
  say,
  type Words,
} from "../../src/catalog/api.js";
import { NO_SCOPES } from "../../src/catalog/scopes.js";
import { failed } from "../../src/domain/failure.js";

const tool = { name: "slack_probe", description: "", scopes: NO_SCOPES, takes: {} };

declare const slack: Slack;
declare const source: Source;
declare const message: Message;
declare const quote: Quoter;
declare const failure: Failure;
/** What someone wrote in Slack. */
declare const text: string;

export async function skippingTheCheck() {
  // @ts-expect-error a tool cannot fetch before the gate has allowed a source
  await slack.history({}, 1);
  // @ts-expect-error it does not hold the workspace or the store
  await slack.context.workspace.fetchHistory({}, {}, 1);
  // @ts-expect-error it cannot name a source that the caller did not
  await slack.authorize("C0123ABCD");
  const authorized = await slack.authorize();
  // @ts-expect-error a refusal must be ruled out first
  await authorized.value.history({}, 1);
  const one = await slack.authorizeMessage();
  // @ts-expect-error one message does not open its channel
  if (one.ok) await one.value.history({}, 1);
}

export function leavingAReadUnmarked() {
  // @ts-expect-error a tool cannot take back a read, and then show it anyway
  source.leaveOut();
  // @ts-expect-error nor have another conversation marked in its place
  source.conversation.id = "C0PUBLIC";
  // @ts-expect-error nor have it recorded as public
  source.conversation.private = false;
  // @ts-expect-error nor move text into a message of another source
  message.body.push(text);
  // @ts-expect-error nor read a message before it is masked
  message.body.join("");
  // @ts-expect-error nor change whom it mentions
  message.mentions.push(text);
  // @ts-expect-error nor change what a receipt will hold
  message.digest = "";
  // @ts-expect-error nor change whose run it is
  slack.run.requester = "U0BOSS";
}

export function wordingAFailure(): Outcome<Answer>[] {
  // @ts-expect-error a failure's words cannot be read
  failure.message;
  return [
    // @ts-expect-error a failure cannot be made with the gate's own function
    failed("refused", text),
    // @ts-expect-error nor as a look-alike
    { ok: false, error: { code: "refused", message: text } },
    // @ts-expect-error nor by spreading a real one
    { ok: false, error: { ...failure, message: text } },
    // @ts-expect-error a failure's name comes from a closed list
    slack.fail(text),
    slack.fail("noSuchUser"),
    { ok: false, error: failure },
  ];
}

export function leavingTheFence(): Outcome<Answer>[] {
  const { line } = quote.message(message);
  // @ts-expect-error a piece cannot be read
  line.text;
  // @ts-expect-error nor faked
  const fake: Words = { bytes: 0 };
  return [
    // @ts-expect-error a header takes no string
    answer({ header: [text], body: [] }),
    // @ts-expect-error nor does a note
    answer({ header: [], body: [], notes: [text] }),
    // @ts-expect-error nor does the body
    answer({ header: [], body: [text] }),
    // @ts-expect-error a message may stand only inside the fence
    answer({ header: [line], body: [] }),
    // @ts-expect-error and so may a channel's name
    answer({ header: [quote.title(source.conversation)], body: [] }),
    // @ts-expect-error even when it is joined to our own words
    answer({ header: [join([say.history, line], " ")], body: [] }),
    // @ts-expect-error or put in one of our sentences
    answer({ header: [say.leftOut(line)], body: [] }),
    // @ts-expect-error a sentence takes no string
    answer({ header: [say.leftOut(text)], body: [] }),
    // @ts-expect-error a separator comes from a closed list
    answer({ header: [join([say.history, fake], text)], body: [] }),
    // @ts-expect-error spreading a piece makes none
    answer({ header: [{ ...say.history }], body: [] }),
    // @ts-expect-error there is no template tag that a tool could call by hand
    answer({ header: [say(Object.assign([text], { raw: [text] }))], body: [] }),
    // @ts-expect-error an answer is no string
    ok(text),
    answer({ header: [join([say.history, say.messages(1)], " ")], body: [join([say.bullet, line], " ")] }),
  ];
}

export function defining() {
  // @ts-expect-error a tool cannot return a string
  agentTool({ ...tool, run: async () => ok(text) });
  // @ts-expect-error nor a look-alike of a block
  agentTool({ ...tool, run: async () => ok({ text, messages: new Map() }) });
  // @ts-expect-error its arguments come from a closed list, so it cannot word the error for a bad one
  agentTool({ ...tool, takes: { channel: { error: () => text } }, run: async () => slack.fail("noSuchUser") });
  agentTool({ ...tool, takes: { channel: "required" }, run: async () => slack.fail("noSuchUser") });
}
