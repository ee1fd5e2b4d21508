import { describe, expect, test } from "vitest";
import { sha256 } from "../../src/domain/hash.js";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { SAMPLE } from "../../src/sandbox/index.js";
import { openStore } from "../../src/store/index.js";
import { PNG } from "../support/documents.js";
import { cursorIn, fenced, titleIn } from "../support/server.js";
import { sqlite } from "../support/stores.js";
import { headerOf, notesOf, OUT_OF_SCOPE, REFUSED, reading, stopClock } from "./reads.support.js";

const linkTo = (id) => `https://acme.slack.com/files/U0DANA/${id}/plan.txt`;
const CANVAS = "https://acme.slack.com/docs/T0ACME/F0CANVAS";
const LIST = `https://acme.slack.com/lists/T0ACME/${SAMPLE.list.file}`;
const CONTENT = ["download", "canvases.getContent", "slackLists.items.list"];

async function files(run = {}, options = {}) {
  const server = await reading(run, options);
  function share(channels, seed = {}) {
    const id = server.data.addFile({ name: "plan.txt", content: "Bluebird", user: "U0DANA", ...seed });
    for (const channel of channels) server.data.addMessage(channel, { user: "U0DANA", files: [id] });
    return id;
  }
  return {
    ...server,
    share,
    async applyRules(change) {
      const store = await openStore(server.env.READGATE_STORE);
      await store.applyRules("T0ACME", { ...DEFAULT_RULES, ...change }, 0, { by: "ana", atMs: Date.now() });
      await store.close();
    },
    get: (id) => server.read("slack_file", { link: linkTo(id) }),
    fetched: () => server.methods().filter((method) => CONTENT.includes(method)),
  };
}

describe("a file's own link", () => {
  test("is quoted, with a receipt that follows the file", async () => {
    const { resolve, share, sources, data, publish } = await files({ scope: "linked" });
    const id = share(["C0SECRET"]);
    const { parts, data: resolved } = await resolve(`See ${linkTo(id)}, ${CANVAS} and ${LIST}`);
    expect(resolved.references).toMatchObject(
      ["C0SECRET", "C0GENERAL", "C0GENERAL"].map((channel) => ({
        status: "quoted",
        channel,
        receipt: expect.any(String),
      })),
    );
    expect(headerOf(parts[0])).toMatch(new RegExp(`^Referenced file · https://acme.slack.com/files/U0DANA/${id}$`));
    expect(parts.map((part) => fenced(part)[1])).toEqual([
      "  Bluebird",
      "  # Cache runbook",
      "  | Task | Owner | Done |",
    ]);
    expect(await publish("C0GENERAL")).toMatchObject({ allowed: false });
    expect(await sources()).toMatchObject({ allowed: true, unchanged: true });
    data.editFile(id, "Redbird");
    const { receipts } = await sources();
    expect(receipts.filter(({ status }) => status !== "valid")).toEqual([
      { id: resolved.references[0].receipt, status: "changed" },
    ]);
  });

  test("opens a long file, which slack_file continues with no second download", async () => {
    const { resolve, share, read, fetched } = await files({ scope: "linked" });
    const link = linkTo(share(["C0SECRET"], { content: `${"a".repeat(4000)}${"b".repeat(40_000)}` }));
    const { text } = await resolve(link);
    expect(fenced(text)[1]).toBe(`  ${"a".repeat(4000)}`);
    expect(fenced((await read("slack_file", { link, cursor: cursorIn(text) })).text)[1]).toMatch(/^ {2}b+$/);
    expect(fetched()).toEqual(["download"]);
  });

  test.each([
    [{ name: "a.log", raw: { size: 99e6 } }, /^Its contents were not read\. .*20 MB/],
    [{ name: "a.png", content: PNG }, /give slack_file this link/],
  ])("to what a turn cannot hold says why (%#)", async (seed, note) => {
    const { resolve, share } = await files({}, { env: { READGATE_IMAGES: "1" } });
    expect(notesOf((await resolve(linkTo(share(["C0GENERAL"], seed)))).text)).toEqual([expect.stringMatching(note)]);
  });

  test("counts among a request's links", async () => {
    const { resolve, share, fetched } = await files();
    const links = [SAMPLE.thread.link, ...[1, 2, 3].map(() => linkTo(share(["C0GENERAL"])))];
    const { data } = await resolve(links.join(" "));
    expect(data.references.map(({ status }) => status)).toEqual(["quoted", "quoted", "quoted", "refused"]);
    expect(fetched()).toHaveLength(2);
  });

  test.each([
    ["D0DANA", ["C0SECRET", "C0PARTNER", "C0GENERAL"], "C0GENERAL"],
    ["D0DANA", ["C0SECRET", "D0DANA"], "D0DANA"],
    ["C0SECRET", ["C0SECRET", "C0GENERAL"], "C0GENERAL"],
    ["C0PARTNER", ["C0GENERAL", "C0PARTNER"], "C0PARTNER"],
  ])("asked in %s, and shared to %j, is read through %s", async (origin, channels, source) => {
    const { get, share, marked } = await files({ origin });
    expect(fenced((await get(share(channels))).text)[1]).toBe("  Bluebird");
    expect(await marked()).toEqual([source]);
  });

  test("is read through a public channel that the requester is not in, a group DM, or the read account", async () => {
    const { get, share, data, marked } = await files({}, { withAccount: true });
    data.addChannel({ id: "C0OPEN", members: ["U0SAM"] });
    data.addChannel({ id: "C0QUIET", private: true, members: ["U0DANA", "U0READER"] });
    data.addGroupDm({ id: "G0THREE", members: ["U0DANA", "U0SAM", "U0BOT"] });
    for (const channel of ["C0OPEN", "C0QUIET", "G0THREE"])
      expect((await get(share([channel]))).text).toContain("Bluebird");
    expect(await marked()).toEqual(["C0OPEN", "C0QUIET", "G0THREE"]);
  });
});

describe("a refusal", () => {
  test.each(["U0DANA", "U0GUEST"])(
    "to %s is the same, in words and in calls, whatever hides the file",
    async (requester) => {
      const pass = stopClock();
      const { share, data, sandbox, methods, open, marked, applyRules } = await files();
      await applyRules({ deny: ["#denied"], confine: ["#confined"] });
      for (const name of ["denied", "confined"])
        data.addChannel({ id: `C0${name.toUpperCase()}`, name, members: ["U0BOT"] });
      data.addUser({ id: "U0GUEST", kind: "guest" });
      data.addChannel({ id: "C0LEADS", private: true, members: ["U0SAM", "U0BOT"] });
      data.addChannel({ id: "C0OUTSIDE", private: true, shared: "external", members: ["U0SAM", "U0BOT"] });
      const deleted = share(["C0GENERAL"]);
      data.deleteFile(deleted);
      const ids = [
        "F0NONE",
        deleted,
        share([]),
        ...["C0HR", "C0LEADS", "C0OUTSIDE", "C0DENIED", "C0CONFINED", "D0LEE"].map((channel) => share([channel])),
      ];
      if (requester === "U0GUEST") ids.push(share(["C0GENERAL"]));
      const run = await open({ requester, origin: "direct", scope: "workspace" });

      const seen = new Set();
      for (const id of ids) {
        pass(61_000);
        sandbox.calls.length = 0;
        expect(await run.read("slack_file", { link: linkTo(id) })).toMatchObject(REFUSED);
        expect((await run.resolve(linkTo(id))).parts).toEqual([REFUSED.text]);
        seen.add(methods().sort().join());
      }
      expect([...seen]).toEqual([expect.not.stringContaining("download")]);
      expect(await marked()).toEqual([]);
    },
  );

  test("is given when the answer may not go where it is asked, or a canvas is blocked", async () => {
    const { get, share, fetched, rule, sandbox } = await files({ origin: "C0GENERAL" });
    expect([await get(share(["C0SECRET"])), rule()]).toMatchObject([REFUSED, "private-source"]);
    sandbox.inject({ method: "files.info", error: "slack_connect_canvas_sharing_blocked" });
    expect([await get("F0CANVAS"), rule()]).toMatchObject([REFUSED, "file-link"]);
    expect(fetched()).toEqual([]);
  });

  test("for want of files:read names that scope, whatever the file", async () => {
    const { get, data, sandbox } = await files();
    data.removeScope(sandbox.botToken, "files:read");
    const named = { error: "missing_scope", text: "The Slack app lacks the files:read scope." };
    for (const id of ["F0NOTES", "F0NONE"]) expect(await get(id)).toMatchObject(named);
  });

  test("is given for a list whose own rules give the conversation no access", async () => {
    const { read, data, fetched } = await files();
    data.file(SAMPLE.list.file).raw = { shares: { public: { C0GENERAL: [{ ts: SAMPLE.list.ts, access: "none" }] } } };
    expect(await read("slack_file", { link: LIST })).toMatchObject(REFUSED);
    expect((await read("slack_file", { link: SAMPLE.list.link, file: SAMPLE.list.file })).error).toBe("not_found");
    expect(fetched()).toEqual([]);
  });

  test.each(["files.info", "users.conversations", "download"])(
    "is not given when %s fails: that is later",
    async (method) => {
      const { get, share, sandbox, resolve } = await files(
        { scope: "linked" },
        { env: { READGATE_MAX_WAIT_SECONDS: "0" } },
      );
      const id = share(["C0SECRET"]);
      const restore = sandbox.inject({ method, status: 503 });
      expect((await resolve(linkTo(id))).data.retry_after).toBeGreaterThan(0);
      expect((await get(id)).error).toBe("retry_later");
      restore();
      expect((await get(id)).text).toContain("Bluebird");
    },
  );
});

describe("the manager's rules", () => {
  test("can turn off every way to a file, one that the run has read included", async () => {
    const { read, resolve, applyRules, methods, sandbox, sources } = await files();
    const { link, file, ts } = SAMPLE.file;
    await read("slack_file", { file });
    await applyRules({ files: false });
    sandbox.calls.length = 0;
    const off = "Reading files is turned off here.";
    const channel = "C0GENERAL";
    for (const args of [{ file }, { link: CANVAS }, { link, file }, { channel, file }, { channel, ts, file }]) {
      expect(await read("slack_file", args)).toMatchObject({ error: "refused", text: off });
    }
    expect((await resolve(LIST)).parts).toEqual([off]);
    expect(methods()).toEqual([]);
    expect(await sources()).toMatchObject({ allowed: false, receipts: [{ status: "revoked" }] });
    expect(methods()).not.toContain("files.info");
  });

  test("on masking bind a file that the run has read already", async () => {
    const { get, share, applyRules } = await files();
    const secret = `ghp_${"Ab3".repeat(12)}`;
    const id = share(["C0GENERAL"], { content: secret });
    expect(fenced((await get(id)).text)[1]).toBe("  [masked: GitHub token]");
    await applyRules({ mask_secrets: false });
    expect(fenced((await get(id)).text)[1]).toBe(`  ${secret}`);
  });
});

describe("the linked scope", () => {
  test("takes in a pasted file, for that requester, and nothing else of its conversation", async () => {
    const { get, share, resolve, read, open } = await files({ scope: "linked", task: "t" });
    const [pasted, other] = [share(["C0SECRET"]), share(["C0SECRET"])];
    expect(await get(pasted)).toMatchObject(OUT_OF_SCOPE);
    await resolve(linkTo(pasted));
    expect((await get(pasted)).text).toContain("Bluebird");
    for (const id of [other, "F0NONE"]) expect(await get(id)).toMatchObject(OUT_OF_SCOPE);
    expect(await read("slack_history", { channel: "C0SECRET" })).toMatchObject(OUT_OF_SCOPE);
    expect((await read("slack_channels", { include_private: true })).text).not.toMatch(/C0SECRET|F0/);
    const lee = await open({ requester: "U0LEE", origin: "D0LEE", task: "t" });
    expect((await lee.read("slack_file", { link: linkTo(pasted) })).error).toBeDefined();
  });

  test("covers the files of the origin, of a mentioned channel and of a quoted thread", async () => {
    const { get, share, resolve, data, read } = await files({ scope: "linked" });
    const inThread = share([]);
    data.addReply("C0SECRET", SAMPLE.secret.ts, { user: "U0DANA", files: [inThread] });
    await resolve(`<#C0GENERAL> ${SAMPLE.secret.link}`);
    for (const file of [share(["D0DANA"]), share(["C0GENERAL"]), inThread]) {
      expect((await read("slack_file", { file })).text).toContain("Bluebird");
    }
    expect(await get(share(["C0SECRET"]))).toMatchObject(OUT_OF_SCOPE);
  });
});

describe("a channel's canvas", () => {
  test("is named by slack_channel_info, and read with its channel", async () => {
    const { read, data, sources } = await files();
    const file = data.addChannelCanvas("C0SECRET", { name: "Rota", markdown: "# Rota" });
    expect(fenced((await read("slack_channel_info", { channel: "C0SECRET" })).text)).toContain(`Canvas: ${file}`);
    const { text } = await read("slack_file", { channel: "C0SECRET", file });
    expect(fenced(text)).toEqual([`[file ${file} Rota] · canvas`, "  # Rota"]);
    expect(headerOf(text)).toContain(`/docs/T0ACME/${file}`);
    expect(await sources()).toMatchObject({ allowed: true, unchanged: true });
    expect((await read("slack_file", { channel: "C0GENERAL", file })).text).toBe(
      "There is no such file in that conversation.",
    );
  });

  test("may be one of its tabs", async () => {
    const { read, data } = await files();
    const tabs = [
      { type: "files" },
      { type: "canvas", data: { file_id: "F0TAB" } },
      { type: "canvas", data: { file_id: "\n" } },
    ];
    data.updateChannel("C0GENERAL", { raw: { properties: { tabs } } });
    const lines = fenced((await read("slack_channel_info", { channel: "C0GENERAL" })).text);
    expect(lines.filter((line) => line.startsWith("Canvas"))).toEqual(["Canvas: F0TAB"]);
  });
});

test.each([
  [{}, "file: give its id"],
  [{ channel: "C0FRONT" }, "file: give its id"],
  [{ link: CANVAS, file: "F0NOTES" }, "file: the link is to another file."],
  [{ link: CANVAS, channel: "C0GENERAL" }, "link: a file's own link takes no channel"],
  [{ link: "https://example.com/a", file: "F0NOTES" }, "link: expected a link to a file or message"],
])("slack_file %j names the argument that is wrong", async (args, words) => {
  const { read, methods } = await files();
  expect(await read("slack_file", args)).toMatchObject({
    error: "invalid_arguments",
    text: expect.stringContaining(words),
  });
  expect(methods()).toEqual([]);
});

describe("a stored receipt stays valid", () => {
  const infoDigest = (name, type) => sha256(`{"id":"F0OLD","name":"${name}","type":"${type}","sizeBytes":300000}`);

  test.each([
    ["a log that was too large to read", { name: "a.log" }, infoDigest("a.log", "text")],
    ["a spreadsheet that could not be read", { name: "a.xlsx" }, infoDigest("a.xlsx", "xlsx")],
    ["a file with no type", { name: "a", raw: { filetype: undefined } }, infoDigest("a", "file")],
    ["an upload", { name: "a.txt" }, sha256("x".repeat(300_000))],
  ])("for %s", async (_case, seed, digest) => {
    const { share, read, sources, env, data } = await files();
    share(["C0GENERAL"], { id: "F0OLD", content: "x".repeat(300_000), ...seed });
    await read("slack_file", { link: SAMPLE.file.link, file: "F0NOTES" });
    await sqlite.exec(
      env.READGATE_STORE,
      `UPDATE receipts SET detail = json_set(detail, '$.items', json('{"F0OLD":"${digest}"}'))`,
    );
    expect(await sources()).toMatchObject({ unchanged: true });
    data.editFile("F0OLD", "other");
    expect(await sources()).toMatchObject({ receipts: [{ status: "changed" }] });
  });

  test.each([
    ["canvas", "0d8e910609fa522cb3c6c40b96483916e99f4cdbddee30353e64e1c37659d8e1"],
    ["list", "117e03ced95d8b5756bbc460b21909f6b40211ecc1ab3d424b0dba83950794cd"],
  ])("for a %s", async (kind, digest) => {
    const { read, receipts } = await files();
    const { link, file } = SAMPLE[kind];
    await read("slack_file", { link, file });
    expect(await receipts()).toMatchObject([{ items: { [file]: digest } }]);
  });
});

describe("a file with its channel, under the linked scope", () => {
  test("reads if a linked thread showed it, and not if it stands elsewhere in that channel", async () => {
    const { resolve, read, data, share, fetched } = await files({ scope: "linked" });
    const file = data.addFile({ name: "trace.txt", content: "Heron", user: "U0DANA" });
    data.addReply("C0FRONT", SAMPLE.thread.ts, { user: "U0DANA", files: [file] });
    expect(await read("slack_file", { file, channel: "C0FRONT" })).toMatchObject(OUT_OF_SCOPE);
    await resolve(SAMPLE.thread.link);
    for (const other of [share(["C0FRONT"]), share(["C0GENERAL"]), "F0NOSUCH"]) {
      expect(await read("slack_file", { file: other, channel: "C0FRONT" })).toMatchObject(OUT_OF_SCOPE);
    }
    expect(fetched()).toEqual([]);
    for (const channel of ["C0FRONT", "#frontend"]) {
      expect((await read("slack_file", { file, channel })).text).toContain("Heron");
    }
  });

  test("reads if the file itself was linked, but only through a channel that holds it", async () => {
    const { resolve, read, share } = await files({ scope: "linked" });
    const file = share(["C0FRONT"]);
    await resolve(linkTo(file));
    expect((await read("slack_file", { file, channel: "C0FRONT" })).text).toContain("Bluebird");
    expect(await read("slack_file", { file, channel: "C0GENERAL" })).toMatchObject(REFUSED);
  });
});

describe("a canvas that the whole workspace may read", () => {
  async function withCanvas(run = {}, raw = {}, channels = []) {
    const server = await files(run);
    const seed = { name: "Handbook", user: "U0SAM", markdown: "Osprey" };
    const id = server.data.addCanvas({ ...seed, raw: { org_or_workspace_access: "read", ...raw } });
    for (const channel of channels) server.data.addMessage(channel, { user: "U0DANA", files: [id] });
    return { ...server, id, link: `https://acme.slack.com/docs/T0ACME/${id}` };
  }

  test("is quoted for a member though it is shared nowhere, and may not go to outsiders", async () => {
    const { resolve, link, marked, publish, sources } = await withCanvas({ scope: "linked" });
    const { text } = await resolve(link);
    expect([titleIn(text), fenced(text)[1], await marked()]).toEqual([
      "open to the workspace",
      "  Osprey",
      ["directory"],
    ]);
    expect([(await publish("C0GENERAL")).allowed, (await publish("C0PARTNER")).allowed]).toEqual([true, false]);
    expect((await sources()).allowed).toBe(true);
  });

  test("is read in a public channel when its only share is a private one", async () => {
    const { read, link } = await withCanvas({ origin: "C0GENERAL" }, {}, ["C0SECRET"]);
    expect((await read("slack_file", { link })).text).toContain("Osprey");
  });

  test.each([
    ["a guest", { requester: "U0LEE", origin: "D0LEE" }, {}],
    ["a shared channel", { origin: "C0PARTNER" }, {}],
    ["no access for everyone", {}, { org_or_workspace_access: "none" }],
    ["an access level that we do not know", {}, { org_or_workspace_access: "some" }],
    ["another workspace's canvas", {}, { user_team: "T0OTHER" }],
  ])("is refused for %s, and not fetched", async (_name, run, raw) => {
    const { read, link, fetched } = await withCanvas(run, raw);
    expect([(await read("slack_file", { link })).error, fetched()]).toEqual(["refused", []]);
  });

  test("is out of the linked scope until it is linked", async () => {
    const { read, id } = await withCanvas({ scope: "linked" });
    expect(await read("slack_file", { file: id })).toMatchObject(OUT_OF_SCOPE);
  });

  test.each(["deny", "confine"])("stays covered by %s on a channel that holds it", async (rule) => {
    const { read, link, applyRules, fetched } = await withCanvas({ origin: "C0GENERAL" }, {}, ["C0FRONT"]);
    await applyRules({ [rule]: ["C0FRONT"] });
    expect([await read("slack_file", { link }), fetched()]).toMatchObject([REFUSED, []]);
  });
});
