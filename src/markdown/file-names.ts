import { FILE_NAME } from "./bare-links.js";
import { findLinks } from "./links.js";
import { outlineOf } from "./parse.js";

const DOTTED_NAME = /(?<![\w-])[\w-]+(?:\.[\w-]+)*/g;

/** Rewrites each name such as `deploy.prod.sh` that stands outside code and outside a link. */
function rewritten(text: string, rewrite: (name: string) => string): string {
  if (!text.match(DOTTED_NAME)?.some((name) => FILE_NAME.test(name))) return text;
  const [{ isCode }, links] = [outlineOf(text), findLinks(text)];
  const isInLink = (at: number): boolean => links.some(({ index, end }) => index <= at && at < end);
  return text.replace(DOTTED_NAME, (name, at: number) =>
    FILE_NAME.test(name) && !isCode(at) && !isInLink(at) ? rewrite(name) : name,
  );
}

/**
 * For Markdown that Slack will read by itself, as in a stream. Slack could take `secret.evil.sh` for a web address, so
 * such names are set as code. Where a stray backtick spoils that, the name is made inert.
 */
export const withFileNamesAsCode = (text: string): string =>
  rewritten(
    rewritten(text, (name) => `\`${name}\``),
    (name) => name.replaceAll(".", "[.]"),
  );
