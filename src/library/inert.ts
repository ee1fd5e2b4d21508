import { answerUrls } from "../gate/publication/urls.js";

/** `https[://]example[.]com/a`: still legible, but no link. The space keeps a new bracket from opening a Markdown target. */
const defang = (link: string): string => link.replace(/:?\/\/|[.:\\]|&(?=#|\w+;)/g, "[$&]").replaceAll("](", "] (");

/** `text`, with each of its `unknownLinks` broken so that nothing renders or fetches it. */
export async function withInertLinks(text: string, unknownLinks: string[]): Promise<string> {
  if (unknownLinks.length === 0) return text;
  const unknown = new Set(unknownLinks);
  const links = (await answerUrls(text)).filter(({ url }) => unknown.has(url));
  // A server of another version has found a link that this one cannot place.
  if (new Set(links.map(({ url }) => url)).size < unknown.size) return defang(text);
  let inert = "";
  let end = 0;
  for (const { url, index } of links) {
    // Parted from its label, or a URL in the label would run on into it.
    inert += text.slice(end, index).replace(/\]\($/, "] (") + defang(url);
    end = index + url.length;
    // `]:` would open a Markdown definition.
    if (text[end] === ":" && inert.endsWith("]")) inert += " ";
  }
  return inert + text.slice(end);
}
