const FILE_HOST = /^files(-origin)?\.slack(-gov)?\.com$/;
const CDN_HOST = /(^|\.)slack-(edge|files)\.com$/;
const WORKSPACE_HOST = /(^|\.)slack(-gov)?\.com$/;

/** Only `files` gets the token. `cdn` is fetched without it, and the others are never contacted. */
export type HostRole = "files" | "cdn" | "workspace" | "foreign";

export function hostRole(url: URL, apiUrl: string): HostRole {
  const api = new URL(apiUrl);
  if (url.username || url.password) return "foreign";
  // Not `origin`: a blob: URL reports the origin of the URL inside it.
  if (url.protocol === api.protocol && url.host === api.host) return "files";
  if (url.protocol !== "https:" || url.port) return "foreign";
  if (FILE_HOST.test(url.hostname)) return "files";
  if (CDN_HOST.test(url.hostname)) return "cdn";
  return WORKSPACE_HOST.test(url.hostname) ? "workspace" : "foreign";
}
