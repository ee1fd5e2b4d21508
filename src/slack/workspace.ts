import * as z from "zod";
import type { Conversation } from "../domain/facts.js";
import type { Bookmark } from "../domain/message.js";
import type { Pins, Workspace } from "../domain/platform.js";
import { type Fetched, ok } from "../domain/result.js";
import { openDirectory } from "./directory.js";
import { fetchHistory } from "./history.js";
import { findLinks, permalink } from "./links.js";
import { fetchAgain, fetchMessage, RawMessage, type Reader, toMessages } from "./messages.js";
import { readerOf, type Session } from "./session.js";
import { type FactsOptions, openSight } from "./sight.js";
import { fetchThread } from "./thread.js";

export interface WorkspaceOptions extends FactsOptions {
  apiUrl: string;
  /** Whether an image file's bytes are returned. */
  images: boolean;
}

const PinsAnswer = z.object({ items: z.array(z.object({ message: RawMessage.optional() })) });
const BookmarksAnswer = z.object({
  bookmarks: z.array(z.object({ title: z.string().nullish(), link: z.string().nullish() })),
});

async function fetchPins(reader: Reader): Promise<Fetched<Pins>> {
  const answer = await reader.api.call("pins.list", { channel: reader.channel }, PinsAnswer);
  if (!answer.ok) return answer;
  const pinned = answer.value.items.flatMap(({ message }) => message ?? []);
  return ok({ messages: toMessages(reader, pinned), others: answer.value.items.length - pinned.length });
}

async function fetchBookmarks({ api, channel }: Reader): Promise<Fetched<Bookmark[]>> {
  const answer = await api.call("bookmarks.list", { channel_id: channel }, BookmarksAnswer);
  if (!answer.ok) return answer;
  return ok(answer.value.bookmarks.map(({ title, link }) => ({ title: title ?? "", ...(link && { url: link }) })));
}

export function openWorkspace(session: Session, options: WorkspaceOptions): Workspace {
  const { site } = session;
  const { teamId } = site;

  async function read<T>(source: Conversation, fetch: (reader: Reader) => Promise<Fetched<T>>): Promise<Fetched<T>> {
    const login = readerOf(session, source);
    return login.ok ? fetch({ api: login.value.api, channel: source.id, teamId }) : login;
  }

  return {
    name: "slack",
    id: teamId,
    findLinks: (text) => findLinks(text, site),
    permalink: (conversation, message) => permalink(site, conversation, message),
    ...openSight(session, options),
    ...openDirectory(session),

    fetchHistory: (source, window, limit) => read(source, (reader) => fetchHistory(reader, window, limit)),
    fetchMessage: (source, message, thread) => read(source, (reader) => fetchMessage(reader, message, thread)),
    fetchAgain: (source, ids, thread) => read(source, (reader) => fetchAgain(reader, ids, thread)),
    fetchPins: (source) => read(source, fetchPins),
    fetchBookmarks: (source) => read(source, fetchBookmarks),

    async fetchThread(source, query) {
      const thread = await read(source, (reader) => fetchThread(reader, query));
      if (!thread.ok) return thread;
      const { linked, parent } = thread.value;
      return ok({ ...thread.value, permalink: permalink(site, source.id, linked ?? parent) });
    },

    async openFile(source, file) {
      const login = readerOf(session, source);
      if (!login.ok) return login;
      const { api, token } = login.value;
      // Loaded on first use: most processes never read a file.
      const { openFile } = await import("./files/open.js");
      return openFile({ api, token, apiUrl: options.apiUrl, images: options.images }, source, file);
    },
  };
}
