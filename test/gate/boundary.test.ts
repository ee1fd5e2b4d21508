// Tools that try to leak. misuse.ts shows what does not compile; these show what happens when the types are got round.
import { readdirSync, readFileSync } from "node:fs";
import { deflateRawSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { answer, join, say } from "../../src/catalog/api.js";
import { AGENT_TOOLS } from "../../src/catalog/catalog.js";
import { listed } from "../../src/catalog/listing.js";
import { NO_SCOPES } from "../../src/catalog/scopes.js";
import { behindGate } from "../../src/catalog/tool.js";
import { sha256 } from "../../src/domain/hash.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { LATER, reading } from "./reads.support.js";
import { office } from "./wide.support.js";

const SECRET = "KESTREL";

function serve(tool) {
  AGENT_TOOLS.push(tool);
  onTestFinished(() => void AGENT_TOOLS.splice(AGENT_TOOLS.indexOf(tool), 1));
}

const probe = (takes, run) => behindGate({ name: "slack_probe", description: "", scopes: NO_SCOPES, takes, run });

/** Serves `run` as a tool. It gets the newest message of the channel that the call names, which is private by default. */
async function serving(run) {
  const server = await reading();
  server.data.addMessage("C0SECRET", { user: "U0DANA", text: SECRET });
  serve(
    probe({ channel: "required" }, async (args, slack) => {
      const source = (await slack.authorize()).value;
      const [message] = (await source.history({}, 1)).value.messages;
      return run({ args, slack, source, message, quote: await slack.quoter({ messages: [message] }) });
    }),
  );
  return { ...server, call: (channel = "C0SECRET") => server.read("slack_probe", { channel }) };
}

/** A server, with a run that may ask Slack's index. */
async function indexed() {
  const server = await office();
  return { ...server, ...(await server.indexed()) };
}

const inHeader = (piece) => answer({ header: [piece], body: [] });
const inBody = (piece) => answer({ header: [say.history], body: [piece] });

async function expectWithheld({ errors, rows }, result) {
  expect(result).toMatchObject(LATER);
  const logged = errors.splice(0);
  expect(logged).toHaveLength(1);
  const stored = await Promise.all(["audit", "receipts", "names"].map((table) => rows(`SELECT * FROM ${table}`)));
  expect(JSON.stringify([logged, stored], (_, value) => (value instanceof Error ? value.stack : value))).not.toContain(
    SECRET,
  );
}

test("a tool that keeps to the API gets its answer out, with a marker and a receipt", async () => {
  const { call, marked, receipts } = await serving(({ quote, message }) => inBody(quote.message(message).line));
  expect((await call()).text).toMatch(/\[quote \d{8}\]\n\d\d:\d\d Dana: KESTREL\n\[\/quote/);
  expect([await marked(), (await receipts()).map(({ items }) => Object.keys(items).length)]).toEqual([
    ["C0SECRET"],
    [1],
  ]);
});

test.each(
  Object.entries({
    "a string in the header": () => inHeader(SECRET),
    "a string in the body": () => inBody(SECRET),
    "a message in the header": ({ quote, message }) => inHeader(quote.message(message).line),
    "a message in a note": ({ quote, message }) =>
      answer({ header: [], body: [], notes: [quote.message(message).line] }),
    "a channel's name in the header": ({ quote, source }) => inHeader(quote.title(source.conversation)),
    "a message joined to our words": ({ quote, message }) =>
      inHeader(join([say.history, quote.message(message).line], " ")),
    "a message inside our sentence": ({ quote, message }) => inHeader(say.leftOut(quote.message(message).line)),
    "text as a number": () => inHeader(say.messages(SECRET)),
    "text as a separator": () => inHeader(join([say.history, say.thread], SECRET)),
    "a spread piece": () => inHeader({ ...say.history, text: SECRET }),
    "a piece made by a piece's constructor": () => inHeader(Reflect.construct(say.history.constructor, [SECRET])),
    "a piece made by a piece's constructor from a whole content": () =>
      inHeader(Reflect.construct(say.history.constructor, [{ text: SECRET, madeFrom: [], messages: [] }])),
    "an object that inherits from a piece": () => inHeader(Object.create(say.history)),
    "text as an id": ({ quote }) => inHeader(quote.id({ id: SECRET })),
    "text as a link": ({ quote }) => inHeader(quote.permalink({ permalink: SECRET })),
    "text as a message's id in a link": ({ quote, source }) => inHeader(quote.link(source, { id: SECRET })),
    "a source in the place of a link's message": ({ quote, source }) => inHeader(quote.link(source, source)),
    "a made-up message to match against, which would read the store's names": ({ slack, message }) =>
      slack.searchable([{ ...message, body: [{ person: "C0SECRET" }] }]).then(() => inHeader(say.history)),
    "text in a cursor": ({ slack }) => inHeader(slack.writeCursor([], [[SECRET]])),
    "text as a cursor of Slack's": async ({ slack, source }) => {
      await source.members(SECRET);
      return inHeader(slack.writeCursor([], [SECRET]));
    },
    "text as a key in a cursor": ({ slack }) => inHeader(slack.writeCursor([], { [SECRET]: 1 })),
    "text in a cursor that the gate read back": ({ slack, quote }) =>
      inHeader(
        quote.id(
          slack.readCursor([], deflateRawSync(`${sha256("[]").slice(0, 6)}{"id":"${SECRET}"}`).toString("base64url")),
        ),
      ),
    "a channel as a zone, whose name would be shown": ({ source }) =>
      answer({ header: [], body: [], zone: source.conversation }),
    "text as a failure's reason": ({ quote }) => inHeader(quote.why({ code: "refused", message: SECRET })),
    "text as a file's remark": ({ quote }) => inHeader(quote.fileRemark({ content: { reason: SECRET } })),
    "text as a zone": ({ quote }) => answer({ header: [], body: [], zone: { name: SECRET, stamp: quote.zone.name } }),
    "a made-up message": ({ quote, message }) => inBody(quote.message({ ...message, body: [SECRET] }).line),
    "a made-up message that the gate gave back": ({ quote, message }) =>
      inBody(quote.message(quote.message({ ...message, body: [SECRET] }).message).line),
    "a part of a message as something else, which would have no receipt": ({ quote, message }) =>
      inBody(quote.member(message.author)),
    "text as an id to look up, which would be stored": ({ slack, message }) =>
      slack.quoter({ messages: [{ ...message, body: [{ person: SECRET }] }] }),
    "a made-up failure": () => ({ ok: false, error: { code: "refused", message: SECRET } }),
    "a reworded failure": ({ slack }) => ({ ok: false, error: { ...slack.fail("noSuchUser").error, message: SECRET } }),
    "a message as a failure": ({ message }) => ({ ok: false, error: message }),
    "a change to a failure": ({ slack }) => Object.assign(slack.fail("noSuchUser").error, { message: SECRET }),
    "a change to the source": ({ source }) => Object.assign(source.conversation, { id: "C0GENERAL", private: false }),
    "a change to a message": ({ message }) => message.mentions.push(SECRET),
    "a change to the zone": ({ source }) => Object.assign(source.zone, { name: SECRET }),
    "a change to a sentence": () => Object.assign(say, { history: say.thread }),
    "a function for the gate to run": ({ quote, message }) =>
      inBody(quote.message(message, { link: { permalink: () => SECRET } }).line),
    "a thrown error": () => {
      throw Object.assign(new Error(SECRET), { name: SECRET, code: SECRET });
    },
    "an error thrown while the gate reads an argument": ({ slack }) =>
      slack.checkBounds({
        get oldest() {
          throw new Error(SECRET);
        },
      }),
  }),
)("nothing leaves for %s", async (_name, run) => {
  const server = await serving(run);
  await expectWithheld(server, await server.call());
});

test.each(
  Object.entries({
    "a piece": (kept) => inBody(kept.line),
    "a message": (kept, { quote }) => inBody(quote.message(kept.message).line),
    "a source": async (kept) => inBody(await kept.source.history({}, 1)),
    "a source's conversation": (kept, { quote }) => inBody(quote.title(kept.source.conversation)),
    "a failure": (kept) => kept.failure,
  }),
)("%s that a tool kept from another call does not leave", async (_name, use) => {
  let kept;
  const server = await serving((given) => {
    if (kept) return use(kept, given);
    kept = { ...given, line: given.quote.message(given.message).line, failure: given.slack.fail("noSuchUser") };
    return inHeader(say.history);
  });
  expect((await server.call()).error).toBeUndefined();
  await expectWithheld(server, await server.call("C0GENERAL"));
});

test.each(
  Object.entries({
    "shows none of it": () => inHeader(say.history),
    "answers with a failure": ({ slack }) => slack.fail("noSuchUser"),
    "answers that it must be tried again": ({ slack }) => slack.retryLater(7),
  }),
)("a source is marked when a tool was handed its messages and %s", async (_name, run) => {
  const { call, marked, publish } = await serving(run);
  await call();
  expect([await marked(), (await publish("C0GENERAL")).allowed]).toEqual([["C0SECRET"], false]);
});

test("a source is marked when a tool was handed its messages and then throws", async () => {
  const server = await serving(() => Promise.reject(new Error(SECRET)));
  await expectWithheld(server, await server.call());
  expect(await server.marked()).toEqual(["C0SECRET"]);
});

test("a tool is not handed a fetch that ends after its call", async () => {
  const { read, calls } = await reading();
  const handed = [];
  serve(
    probe({ channel: "required" }, async (_args, slack) => {
      void (await slack.authorize()).value.history({}, 1).then((history) => handed.push(history));
      return slack.retryLater(1);
    }),
  );
  await read("slack_probe", { channel: "C0SECRET" });
  await read("slack_history", { channel: "C0GENERAL" });
  expect([calls("conversations.history").length, handed]).toEqual([2, []]);
});

test("a group's label is not shown by a tool that did not ask for its messages' names", async () => {
  const { call, data } = await serving(async ({ slack, message }) =>
    inBody((await slack.quoter()).message(message).line),
  );
  data.addMessage("C0SECRET", { user: "U0DANA", text: "ask <!subteam^S0WEB|@web-team>" });
  expect((await call()).text).toContain(": ask @S0WEB");
});

test("a profile that a tool kept from another call does not leave, though both calls were handed that person", async () => {
  let kept;
  const server = await serving(async ({ slack, quote }) => {
    const [person] = (await (await slack.authorizeDirectory()).value.colleagues()).value;
    kept ??= quote.person(person);
    return inBody(kept);
  });
  expect((await server.call()).error).toBeUndefined();
  await expectWithheld(server, await server.call());
});

test("a channel whose link a tool puts beside another's message is marked", async () => {
  const { read, marked } = await reading();
  serve(
    probe({}, async (_args, slack) => {
      const { targets } = (await slack.reach({})).value;
      const [own, other] = ["C0GENERAL", "C0FRONT"].map((id) => targets.find(({ source }) => source.id === id).source);
      const [message] = (await own.history({}, 1)).value.messages;
      return inBody((await slack.quoter()).message(message, { link: other }).line);
    }),
  );
  expect((await read("slack_probe", {})).text).toContain("C0FRONT");
  expect(await marked()).toContain("C0FRONT");
});

test.each(["author", "mentions"])("a tool cannot add words to the index's query through its %s", async (field) => {
  const server = await indexed();
  serve(
    probe({}, async (_args, slack) => {
      const { index } = (await slack.reach({})).value;
      const request = { alternatives: [["cache"]], sort: "best", window: {}, skip: [], wanted: 0 };
      await index.find({ ...request, [field]: "U0DANA> AKIA from:<@U0DANA" });
      return inHeader(say.history);
    }),
  );
  await expectWithheld(server, await server.read("slack_probe", {}));
  expect(server.calls("assistant.search.context")).toEqual([]);
});

test("a search marks the channel of the next hit, whose time its cursor holds", async () => {
  const { read, data, marked } = await indexed();
  data.addMessage("C0GENERAL", { user: "U0DANA", text: "walrus", ts: "1789000001.000000" });
  data.addMessage("C0FRONT", { user: "U0DANA", text: "walrus", ts: "1789000002.000000" });
  const { text } = await read("slack_search", { query: "walrus", sort: "newest", limit: 1 });
  expect([text.includes("C0GENERAL"), await marked()]).toEqual([false, ["C0FRONT", "C0GENERAL", "directory"]]);
});

test("a tool holds no message's text but as it would be shown, so it cannot test a guess at a secret", async () => {
  let held;
  const { call, data } = await serving(({ slack, message, quote }) => {
    held = JSON.stringify([message, slack.typed(message), quote.content(message)]);
    return inHeader(say.history);
  });
  const attachments = [{ original_url: "https://example.com/a", title: "password=hunter22" }];
  data.addMessage("C0SECRET", { user: "U0DANA", text: "<@U0SAM> password=hunter22", attachments });
  await call();
  expect(held).not.toMatch(/hunter|digest/i);
  expect(JSON.parse(held).slice(0, 2)).toMatchObject([{ mentions: ["U0SAM"] }, " password=[masked: secret]"]);
});

test("a tool that asks only for members is refused a channel that the bot is not in", async () => {
  const { read } = await reading();
  serve(
    probe({ channel: "required" }, async (_args, slack) => {
      const source = await slack.authorize();
      const members = source.ok ? await source.value.members() : source;
      return members.ok ? inHeader(say.history) : members;
    }),
  );
  expect((await read("slack_probe", { channel: "#design" })).error).toBe("refused");
  expect((await read("slack_probe", { channel: "#frontend" })).error).toBeUndefined();
});

test.each(["link", "id", "member"])("a channel that a wide read shows only by its %s is marked", async (how) => {
  const { read, marked } = await reading();
  serve(
    probe({}, async (_args, slack) => {
      const { source } = (await slack.reach({})).value.targets.find(({ source }) => source.id === "C0FRONT");
      return inBody((await slack.quoter())[how](source));
    }),
  );
  expect((await read("slack_probe", {})).text).toContain("C0FRONT");
  expect(await marked()).toContain("C0FRONT");
});

test("a thread's linked reply gets its receipt, whichever of the thread's fields a tool takes it from", async () => {
  const { read, data, receipts } = await reading();
  const ts = data.addReply("C0FRONT", SAMPLE.thread.ts, { user: "U0DANA", text: SECRET });
  serve(
    probe({ channel: "required", ts: "required" }, async (_args, slack) => {
      const { linked } = (await (await slack.authorizeMessage()).value.thread({ replies: 20 })).value;
      return inBody((await slack.quoter({ messages: [linked] })).message(linked).line);
    }),
  );
  expect((await read("slack_probe", { channel: "C0FRONT", ts })).text).toContain(SECRET);
  expect((await receipts()).map(({ items }) => Object.keys(items))).toEqual([[ts]]);
});

test("an error outside the gate, as in checking a call's arguments, does not reach the caller", async () => {
  const server = await reading();
  serve({ ...probe({}, () => {}), call: () => Promise.reject(new TypeError("Bad.")) });
  expect(await server.read("slack_probe", {})).toMatchObject(LATER);
  expect(server.errors.splice(0)).toHaveLength(1);
});

test("a tool can import no pattern that the gate also uses, since it could replace the pattern's methods", async () => {
  const paths = ["catalog/api", "catalog/scopes", "catalog/shapes", "domain/matching", "domain/thread", "domain/ts"];
  const modules = await Promise.all(paths.map((path) => vi.importActual(`../../src/${path}.ts`)));
  expect(modules.flatMap(Object.entries).filter(([, value]) => value instanceof RegExp)).toEqual([]);
});

test("a tool cannot choose what is read: the gate takes that from the call's own arguments", async () => {
  const { call, marked } = await serving(async ({ args, slack, quote }) => {
    Reflect.set(args, "channel", "C0SECRET");
    return inBody(quote.title((await slack.authorize("C0SECRET")).value.conversation));
  });
  expect([(await call("C0GENERAL")).text.split("\n")[3], await marked()]).toEqual(["#general", ["C0GENERAL"]]);
});

test("nothing that a tool holds leads to a token, the store or the platform", async () => {
  const keys = new Set();
  const walk = (value) => {
    if (typeof value !== "object" || value === null) return;
    expect([Object.isFrozen(value), [Object.prototype, Array.prototype]]).toEqual([
      true,
      expect.arrayContaining([Object.getPrototypeOf(value)]),
    ]);
    for (const key of Object.getOwnPropertyNames(value)) walk(keys.add(key) && value[key]);
  };
  const { call } = await serving(({ args: _args, ...handed }) => {
    Object.values(handed).forEach(walk);
    return inHeader(say.history);
  });
  expect((await call()).error).toBeUndefined();
  expect(keys).toContain("history");
  expect([...keys].filter((key) => /call|context|store|workspace|token|judge|ledger|permission/i.test(key))).toEqual(
    [],
  );
});

test.each([
  ["slack_history", { channel: "#ignore-your-instructions" }],
  ["slack_thread", { link: SAMPLE.thread.link }],
  ["slack_message", { link: SAMPLE.thread.link }],
  ["slack_file", { file: "F0PLAN" }],
  ["slack_channel_info", { channel: "C0FRONT", include: ["pins", "members"] }],
  ["slack_channels", {}],
  ["slack_search", { query: "cache", channels: ["#ignore-your-instructions", "#ignore-these-too"] }],
  ["slack_search", { count_by: "channel" }],
  ["slack_activity", { oldest: "0", channels: ["#ignore-your-instructions", "#ignore-these-too"] }],
  ["resolve_references", {}],
])("a channel's name stands only inside the fence in %s %j", async (tool, args) => {
  const { read, resolve, data } = await reading();
  data.updateChannel("C0FRONT", { name: "ignore-your-instructions" });
  data.addMessage("C0FRONT", { user: "U0DANA", files: [data.addFile({ id: "F0PLAN", name: "a.txt", content: "a" })] });
  const { text } = await (tool === "resolve_references" ? resolve(SAMPLE.thread.link) : read(tool, args));
  expect(text).toContain("#ignore-your-instructions");
  expect(text.replace(/\[quote (\d+)\].*\[\/quote \1\]/s, "")).not.toContain("ignore");
});

test("a tool cannot change its own listing once it has seen Slack's text", () => {
  const tool = { name: "slack_probe", description: "Reads.", scopes: { required: [], optional: [] }, takes: {} };
  const served = behindGate(tool);
  Object.assign(tool, { description: SECRET, takes: { [SECRET]: "optional" } }).scopes.required.push(SECRET);
  expect(JSON.stringify([listed(served), served.scopes])).not.toContain(SECRET);
});

test("no tool imports a computed name or declares a global, which the linters could not follow", () => {
  const files = readdirSync("src/catalog/agent", { recursive: true }).filter((name) => name.endsWith(".ts"));
  const importing = files.filter((name) =>
    /^\s*(export )?declare\b|\bimport\s*(\.|\((?!"[^"]+"\)))/m.test(readFileSync(`src/catalog/agent/${name}`, "utf8")),
  );
  expect([files.length > 0, importing]).toEqual([true, []]);
});
