import type { Workspace } from "../../domain/platform.js";
import type { Receipt } from "../../domain/run.js";

const TS = String.raw`\d{10}\.\d{6}`;

/** Slack's forms of a link to a message or a channel. Each holds nothing but ids, so it has no room for a model's own words. */
const FORMS = [
  String.raw`archives/(?<a>[A-Z0-9]+)(?:/p\d{16})?/?(?:\?(?:thread_ts=${TS}(?:&cid=\k<a>)?|cid=\k<a>(?:&thread_ts=${TS})?))?`,
  String.raw`client/[A-Z0-9]+/(?<b>[A-Z0-9]+)/(?:p\d{16}|${TS}|thread/\k<b>-${TS})`,
];
const PERMALINK = new RegExp(`^https://[a-z0-9.-]+/(?:${FORMS.join("|")})$`);

/** Those of `urls` that are this workspace's links to the run's origin, or to messages that the task has read. */
export async function permalinksRead(
  urls: string[],
  origin: string,
  workspace: Pick<Workspace, "findLinks">,
  receipts: () => Promise<Receipt[]>,
): Promise<Set<string>> {
  const cited = urls.flatMap((url) => {
    const plain = url.replaceAll("&amp;", "&");
    const [link] = PERMALINK.test(plain) ? workspace.findLinks(plain) : [];
    return link && link.kind !== "file" ? { ...link, url } : [];
  });
  const toOrigin = cited.filter(({ conversation }) => conversation === origin).map(({ url }) => url);
  if (cited.length === toOrigin.length) return new Set(toOrigin);
  const read = new Set(
    (await receipts()).flatMap(({ source, thread, message, items }) =>
      [thread, message, ...Object.keys(items)].map((ts) => `${source}/${ts}`),
    ),
  );
  const wereRead = cited.filter(
    (link) =>
      link.kind === "message" &&
      [link.message, link.thread ?? link.message].every((ts) => read.has(`${link.conversation}/${ts}`)),
  );
  return new Set([...toOrigin, ...wereRead.map(({ url }) => url)]);
}
