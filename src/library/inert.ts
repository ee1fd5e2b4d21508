import { inertUrl, loadTldTest, scanUrls, withInertUrls } from "../domain/urls.js";

/** What `safe_text` would be, for a server of version 0.1, which only lists the unknown links and counts code too. */
export async function withInertLinks(text: string, unknownLinks: string[]): Promise<string> {
  if (unknownLinks.length === 0) return text;
  const unknown = new Set(unknownLinks);
  const found = scanUrls(text, { isTld: await loadTldTest(), isCode: () => false });
  const urls = found.filter(({ url }) => unknown.has(url));
  // If the server found a link that this scan cannot place, every link in the text is broken.
  return new Set(urls.map(({ url }) => url)).size < unknown.size ? inertUrl(text) : withInertUrls(text, urls);
}
