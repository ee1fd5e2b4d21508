import { expect } from "vitest";
import { decoded } from "../extract/support.js";
import { connected, fault, source, value } from "./connected.js";

export const GENERAL = source("C0GENERAL");

export const text = (text: string) => ({ kind: "text", text });
export const unread = (words: string) => ({ kind: "unread", reason: expect.stringContaining(words) });
export const unreadable = (words: string) => fault("unreadable", { reason: expect.stringContaining(words) });

/** The sample workspace, with ways to post a file and to open it. */
export async function withFiles(options?: Parameters<typeof connected>[0]) {
  const { sandbox, data, slack } = await connected(options);
  const post = (id: string, channel = GENERAL.id) => {
    data.addMessage(channel, { user: "U0DANA", files: [id] });
    return id;
  };
  async function open(id: string, conversation = GENERAL) {
    const opened = await slack.openFile(conversation, id);
    const loaded = opened.ok ? await opened.value.load() : opened;
    return loaded.ok ? { ok: true, value: { ...opened.value, ...loaded.value } } : loaded;
  }
  return {
    sandbox,
    data,
    slack,
    open,
    read: async (id: string) => decoded(value(await value(await open(id)).content())),
    upload: (seed, channel?: string) => post(data.addFile({ name: "a.txt", content: "Hello", ...seed }), channel),
    canvas: (markdown: string) => post(data.addCanvas({ name: "Plan", markdown })),
    list: (columns, rows, raw?) => post(data.addList({ name: "Tasks", columns, rows, raw })),
    methods: () => sandbox.calls.map(({ method }) => method),
    withdraw(scope: string) {
      const token = data.tokens.get(sandbox.botToken);
      token.scopes = token.scopes.filter((held) => held !== scope);
    },
  };
}
