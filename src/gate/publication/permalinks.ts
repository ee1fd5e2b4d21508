import type { Workspace } from "../../domain/platform.js";
import type { Receipt } from "../../domain/run.js";

const TS = String.raw`\d{10}\.\d{6}`;

/** Slack's forms of a link to a message. Each holds nothing but ids, so it has no room for a model's own words. */
const FORMS = [
  String.raw`archives/(?<a>[A-Z0-9]+)/p\d{16}/?(?:\?(?:thread_ts=${TS}(?:&cid=\k<a>)?|cid=\k<a>(?:&thread_ts=${TS})?))?`,
  String.raw`client/[A-Z0-9]+/(?<b>[A-Z0-9]+)/(?:p\d{16}|${TS}|thread/\k<b>-${TS})`,
];
const PERMALINK = new RegExp(`^https://[a-z0-9.-]+/(?:${FORMS.join("|")})$`);

/** Those of `urls` that are this workspace's permalinks of messages that the task has read. */
export async function permalinksRead(
  urls: string[],
  workspace: Pick<Workspace, "findLinks">,
  receipts: () => Promise<Receipt[]>,
): Promise<Set<string>> {
  const cited = urls.flatMap((url) => {
    const plain = url.replaceAll("&amp;", "&");
    const [link] = PERMALINK.test(plain) ? workspace.findLinks(plain) : [];
    return link?.kind === "message" ? { ...link, url } : [];
  });
  if (cited.length === 0) return new Set();
  const read = new Set(
    (await receipts()).flatMap(({ source, thread, message, items }) =>
      [thread, message, ...Object.keys(items)].map((ts) => `${source}/${ts}`),
    ),
  );
  const wereRead = cited.filter(({ conversation, message, thread = message }) =>
    [message, thread].every((ts) => read.has(`${conversation}/${ts}`)),
  );
  return new Set(wereRead.map(({ url }) => url));
}
