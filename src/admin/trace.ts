import { CONVERSATION_ID } from "../domain/facts.js";
import type { AuditEntry, Receipt } from "../domain/run.js";
import { compareTs } from "../domain/ts.js";
import type { Installation } from "./installation.js";

/** What one read returned to the agent, as links into Slack. */
export interface Given {
  kind: Receipt["kind"];
  permalink?: string;
  /** A link to each message, oldest first. */
  messageLinks: string[];
  file?: string;
}

/** Turns receipts into links. The store knows a workspace's address only from the permalinks that it holds. */
export class Tracer {
  private readonly siteUrls = new Map<string, string>();

  constructor(private readonly installation: Installation) {}

  /** Returns what each entry's read was given, by the id of its receipt. */
  async trace(entries: AuditEntry[]): Promise<Map<string | undefined, Given>> {
    const store = await this.installation.store();
    const receipts = await store.receiptsById(entries.flatMap(({ receipt }) => receipt ?? []));
    for (const { source, permalink: link } of receipts) {
      const url = link && CONVERSATION_ID.test(source) && URL.parse(link)?.origin;
      if (url) this.siteUrls.set(source, url);
    }
    return new Map(receipts.map((receipt) => [receipt.id, this.givenBy(receipt)]));
  }

  private givenBy({ source, kind, thread, items, permalink: link }: Receipt): Given {
    const ids = Object.keys(items);
    if (kind === "file") return { kind, permalink: link, messageLinks: [], file: ids[0] };
    const url = this.siteUrls.get(source);
    const { permalink } = this.installation;
    const messageLinks = url ? ids.sort(compareTs).map((id) => permalink({ url }, source, { id, thread })) : [];
    return { kind, permalink: link, messageLinks };
  }
}
