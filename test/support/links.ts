import fc from "fast-check";
import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import { checkLinks, writtenUrlHashes } from "../../src/gate/publication/known-links.js";

/** Checks answers as a task would that has seen `written` and no message. */
export function linkChecker(written: string, trustedLinks: string[] = []) {
  const known = new Set(writtenUrlHashes(written));
  return (answer: string) =>
    checkLinks(answer, { knownAmong: async () => known, readAmong: async () => new Set(), trustedLinks });
}

export const KNOWN = "https://docs.example.com/guide";

/** Set READGATE_TEST_LINK_RUNS for a longer search, and READGATE_TEST_SEED for another one. */
export const RUNS = Number(process.env.READGATE_TEST_LINK_RUNS ?? 1200);
export const SEED = Number(process.env.READGATE_TEST_SEED ?? 6);

const FRAGMENTS = [
  ..."<>|()[]. :/\\&#;\n\t`*_~!@\"'=-\u00a0。",
  ...[
    " ",
    " ",
    "\n\n",
    "\r\n",
    "\n> ",
    "> ",
    "\n- ",
    "\n    ",
    "\n```\n",
    "``",
    "\n|-|-|\n",
    "](",
    "]: ",
    "[a]",
    "![a](",
  ],
  ...[
    "[a](",
    "\n[a]:",
    "//",
    "https://",
    "www.",
    ".com",
    "evil",
    "secret",
    "secret",
    "&#58;",
    "&#47;",
    "&#64;",
    "&period;",
  ],
  ...["<img src=", "<a href='", "<div>", "<!--", "mailto:", "<!channel>", "<@U0DANA", "@here", "localhost"],
  ...[KNOWN, KNOWN, `[a](${KNOWN})`, `<${KNOWN}|`, "https://evil.test/secret", "secret@evil.com", "//evil/secret"],
];

/** Random answers, dense with all that can make, end or hide a link. */
export const HOSTILE_MARKDOWN = fc.string({ unit: fc.constantFrom(...FRAGMENTS), maxLength: 14, size: "max" });

export const isKnown = (url: string) => /^(?:https?:\/\/)?docs\.example\.com\/guide\/?$/.test(url);

/** What micromark, which shares no code with the check's parser, links or loads as GitHub would, other than `KNOWN`. */
export function strangeLinksIn(markdown: string) {
  const options = { allowDangerousHtml: true, allowDangerousProtocol: true };
  const html = micromark(markdown, { ...options, extensions: [gfm()], htmlExtensions: [gfmHtml()] });
  const attributes = html.matchAll(
    /<(?:a|img)\b(?:"[^"]*"|'[^']*'|[^>"'])*?\s(?:href|src|srcset)=(?:"([^"]*)|'([^']*)|([^\s>]*))/g,
  );
  const urls = Array.from(attributes, ([, double, single, bare]) => double ?? single ?? bare);
  // A fragment stays on the page, and the link that micromark makes of a lone `www.` holds nothing.
  return urls.filter((url) => !isKnown(url) && !/^(?:#|$|http:\/\/www$)/.test(url));
}
