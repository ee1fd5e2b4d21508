import * as z from "zod";
import type { Dated, Page } from "../domain/platform.js";
import { type Fetched, fail, ok } from "../domain/result.js";
import type { Api } from "./api.js";
import { FULL_PAGE, MAX_PAGES, NextCursor } from "./paging.js";

const MembersAnswer = z
  .object({ members: z.array(z.string()), response_metadata: NextCursor })
  .transform(({ members, response_metadata: next }) => ({ items: members, ...(next && { next }) }));

export const askMembers = (api: Api, channel: string, cursor?: string): Promise<Dated<Fetched<Page<string>>>> =>
  api.callDated("conversations.members", { channel, limit: FULL_PAGE, cursor }, MembersAnswer);

export async function askAllMembers(api: Api, channel: string): Promise<Fetched<Set<string>>> {
  const members = new Set<string>();
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const { value: page } = await askMembers(api, channel, cursor);
    if (!page.ok) return page;
    for (const id of page.value.items) members.add(id);
    cursor = page.value.next;
    if (!cursor) return ok(members);
  }
  return fail({ kind: "final", reason: "The conversation has too many members to list." });
}
