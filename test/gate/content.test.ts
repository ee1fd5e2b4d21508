import { expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { fenced, inProcess } from "../support/server.js";

const SECRET = "https://acme.slack.com/archives/C0SECRET";

async function reading() {
  const server = await inProcess();
  const run = await server.open({ origin: "C0FRONT" });
  const post = (seed) => server.data.addMessage("C0FRONT", { user: "U0DANA", ...seed });
  return { ...server, run, post };
}

test.each([
  [
    "a link's label names no channel",
    { text: `<${SECRET}|fix #12 in #layoffs-q4>` },
    [`fix #12 in #C0SECRET (${SECRET})`],
  ],
  [
    "a preview without Slack's flags is dropped too",
    { attachments: [{ from_url: SAMPLE.secret.link, text: "Bluebird", footer: "in #secret" }] },
    [SAMPLE.secret.link],
  ],
  [
    "a date keeps its words",
    { text: "<!date^1792734382^Expired on {date_num} at {time}, sorry|x>" },
    ["Expired on 2026-10-23 07:46, sorry"],
  ],
  ["code and a forged note are told apart", { text: "row[edited] [edited]" }, ["row[edited] [ edited]"]],
  [
    "a forwarded alert keeps its card",
    {
      attachments: [
        {
          is_share: true,
          author_name: "Pager",
          title: "DB down",
          text: "Since 9",
          fields: [{ title: "Zone", value: "eu" }],
          footer: "in #secret",
        },
      ],
    },
    ["[forwarded, unverified] Pager: DB down", "  > Since 9", "  > Zone: eu"],
  ],
])("%s", async (_name, seed, lines) => {
  const { run, post, data } = await reading();
  const { text } = await run.resolve(data.permalink("C0FRONT", post(seed)));
  expect(
    fenced(text)
      .slice(1)
      .join("\n")
      .replace(/^.*?Dana: /, ""),
  ).toBe(lines.join("\n"));
});

test("in history, a reply that was sent to the channel names its thread", async () => {
  const { run, post } = await reading();
  post({ text: "Yes", subtype: "thread_broadcast", thread_ts: SAMPLE.thread.ts });
  const { text } = await run.read("slack_history", { channel: "C0FRONT" });
  expect(fenced(text).at(-1)).toMatch(/Dana: Yes \[reply in thread 1789439332\.061189\]$/);
});

test("replies that Slack counts but does not give are mentioned", async () => {
  const { run, sandbox } = await reading();
  sandbox.inject({ method: "conversations.replies", rewrite: (body) => void body.messages.splice(1, 1) });
  expect((await run.resolve(SAMPLE.thread.link)).text.split("\n").at(-1)).toBe(
    "Slack counts 1 more reply than it gave.",
  );
});

test("a pin that is no message is counted", async () => {
  const { run, sandbox } = await reading();
  sandbox.inject({ method: "pins.list", rewrite: (body) => void body.items.push({ type: "file" }) });
  const { text } = await run.read("slack_channel_info", { channel: "C0FRONT", include: ["pins"] });
  expect([fenced(text).at(-1), text.split("\n").at(-1)]).toEqual(["Pins (1)", "Pins without a message, not shown: 1."]);
});

test("search finds a mention by id, and by name once that is known", async () => {
  const { run, post, data } = await reading();
  data.leave("C0FRONT", "U0LEE");
  post({ text: `<@${data.addUser({ id: "U04X7", name: "Maria" })}> please review` });
  const search = async (query) => (await run.read("slack_search", { channels: ["C0FRONT"], query })).text;
  expect(await search("maria")).toMatch(
    /no matches.*\nIf the query names a person, use mentions to find their @mentions\./s,
  );
  expect(await search("U04X7")).toContain("@Maria please review");
  expect(await search("maria")).toMatch(/^(?!.*use mentions).*@Maria please review/s);
});

test("a thread link with a damaged ts does not open its channel", async () => {
  const { run } = await reading();
  expect((await run.resolve(`${SECRET}?thread_ts=1789440000`)).data.references).toEqual([]);
});
