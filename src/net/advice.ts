import { certificateProblem } from "../domain/certificates.js";

const ADDRESSES = "Check HTTPS_PROXY and READGATE_SLACK_API_URL.";
const NO_ROUTE =
  "No connection could be made. Check the network and the firewall, and set HTTPS_PROXY if a proxy is needed.";
const NOT_TLS = `The server or the proxy does not speak TLS, though its address begins with https. ${ADDRESSES}`;

const BY_CODE: Record<string, string> = {
  untrusted:
    "The server's certificate is not trusted, as happens when HTTPS_PROXY or a firewall inspects TLS. Set NODE_EXTRA_CA_CERTS to a PEM file of your company's root certificate, before Node starts.",
  wrong_name: `The server's certificate is for another name. ${ADDRESSES}`,
  out_of_date:
    "The server's certificate has expired, or is not valid yet. Check this machine's clock, and any proxy's certificate.",
  ENOTFOUND: `The name of Slack's server or of the proxy is not known. ${ADDRESSES}`,
  EAI_AGAIN: "DNS gave no answer. Check the network, and set HTTPS_PROXY if a proxy is needed.",
  ECONNREFUSED: `The connection was refused. ${ADDRESSES}`,
  EHOSTUNREACH: NO_ROUTE,
  ENETUNREACH: NO_ROUTE,
  ETIMEDOUT: NO_ROUTE,
  EPROTO: NOT_TLS,
  ERR_SSL_WRONG_VERSION_NUMBER: NOT_TLS,
};

/** The cause and remedy of a failed connection, in our own words: the error's message can hold a proxy's password. */
export function adviceOnError(cause: unknown): string | undefined {
  const code = String((cause as NodeJS.ErrnoException | undefined)?.code);
  return BY_CODE[certificateProblem(code) ?? code];
}

/** The same for a status that Slack's API never gives. A proxy that refuses a tunnel answers with one of these. */
export function adviceOnStatus(status: number): string | undefined {
  if (status === 407) return "The proxy refused the login. Put its user and password in HTTPS_PROXY, percent-encoded.";
  if (status === 401 || status === 403) {
    return `A proxy or a firewall forbids the request (HTTP ${status}). Have it allow Slack's hostnames, or check HTTPS_PROXY.`;
  }
  return status >= 300 && status < 500 ? `That address is not Slack's API (HTTP ${status}). ${ADDRESSES}` : undefined;
}
