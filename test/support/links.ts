import { checkLinks, writtenUrlHashes } from "../../src/gate/publication/urls.js";

/** Checks answers as a task would that has seen `written` and no message. */
export function linkChecker(written: string, trustedLinks: string[] = []) {
  const known = new Set(writtenUrlHashes(written));
  return (answer: string) =>
    checkLinks(answer, { knownAmong: async () => known, readAmong: async () => new Set(), trustedLinks });
}
