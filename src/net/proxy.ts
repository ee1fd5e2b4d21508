import { UsageError } from "../domain/result.js";

/** Variables, of which `HTTPS_PROXY` and `NO_PROXY` are read, in either case. */
export type ProxyEnv = Readonly<Record<string, string | undefined>>;

const read = (env: ProxyEnv, name: string): string => env[name.toLowerCase()]?.trim() || env[name]?.trim() || "";

/** An entry is `*`, or a host with or without a port. A host covers the hosts below it. */
function isExcepted({ hostname, port }: URL, entry: string): boolean {
  if (entry === "*" || hostname === `[${entry}]`) return true;
  const [, host = "", onlyPort] = /^(?:\*?\.)?(.*?)(?::(\d+))?$/.exec(entry) ?? [];
  return (hostname === host || hostname.endsWith(`.${host}`)) && (!onlyPort || onlyPort === (port || "443"));
}

/** The proxy that a request to `url` goes through, if any. Throws a `UsageError` when the setting is unusable. */
export function proxyFor(url: URL, env: ProxyEnv): URL | undefined {
  const address = read(env, "HTTPS_PROXY");
  if (!address || url.protocol !== "https:") return undefined;
  const exceptions = read(env, "NO_PROXY")
    .toLowerCase()
    .split(/[\s,]+/);
  if (exceptions.some((entry) => entry && isExcepted(url, entry))) return undefined;

  const proxy = URL.parse(address.includes("://") ? address : `http://${address}`);
  if (proxy && /^https?:$/.test(proxy.protocol) && !/%(?![\da-f]{2})/i.test(proxy.href)) return proxy;
  // The value is not repeated, since it can hold a password.
  throw new UsageError(
    "HTTPS_PROXY is not an http or https URL. Set it like http://proxy.example.com:3128, with any password percent-encoded.",
  );
}

/** The proxy variables alone. This process's own stand in for those that `env` lacks. */
export function proxyVariables(env: ProxyEnv): ProxyEnv {
  const either = (name: string): string => read(env, name) || read(process.env, name);
  return { HTTPS_PROXY: either("HTTPS_PROXY"), NO_PROXY: either("NO_PROXY") };
}
