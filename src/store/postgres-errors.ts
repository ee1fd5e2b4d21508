import { certificateProblem } from "../domain/certificates.js";

const LOGIN = "the server refused the login. Check the user and password in READGATE_STORE, and pg_hba.conf.";
const PRIVILEGE = "its user lacks a privilege. Make that user the owner of the database or schema.";

/** In our own words: the server's quote parts of the URL, and in a mistyped URL any part may hold the password. */
const BY_CODE: Record<string, string> = {
  untrusted:
    "its certificate is not trusted, and readgate verifies it even with sslmode=require. Add sslrootcert=FILE to READGATE_STORE, with your provider's root certificate, or use sslmode=no-verify to encrypt without verifying.",
  wrong_name: "its certificate is for another name. Use the hostname that the certificate has in READGATE_STORE.",
  out_of_date: "its certificate has expired, or is not valid yet. Renew it, or check this machine's clock.",
  ENOENT: "a file or socket that READGATE_STORE names does not exist. Check sslrootcert, sslcert and sslkey.",
  ERR_INVALID_URL: "READGATE_STORE is not a valid URL. Percent-encode special characters in its password.",
  ENOTFOUND: "its host name is not known. Check READGATE_STORE.",
  EAI_AGAIN: "its host name could not be looked up. Check READGATE_STORE and the network.",
  ECONNREFUSED: "the connection was refused. Start the server, or check the host and port in READGATE_STORE.",
  "28000": LOGIN,
  "28P01": LOGIN,
  "3D000": "the database does not exist. Create it, or check its name in READGATE_STORE.",
  "3F000": PRIVILEGE,
  "42501": PRIVILEGE,
  "25006": "the database is read-only. Point READGATE_STORE at the primary.",
  "53100": "its disk is full. Free some space on the server.",
  "53300": "it has no free connection. Allow ten for each readgate process, or put PgBouncer in front of it.",
  "57P03": "the server is starting or shutting down. Try again shortly.",
};

/** Errors that have no code, or only one that says too little. */
const BY_MESSAGE: [RegExp, string][] = [
  [/does not support SSL/, "the server does not offer TLS. Turn ssl on there, or take sslmode out of READGATE_STORE."],
  [
    /no encryption|SSL off|SSL required|connection is insecure/,
    "the server does not accept this login without TLS. Add ?sslmode=verify-full to READGATE_STORE, or check pg_hba.conf.",
  ],
  [/client password must be/, "the server wants a password. Add it to READGATE_STORE, or set PGPASSWORD."],
  [
    /connection timeout/,
    "the server did not answer in time. Check the host and port in READGATE_STORE, and the firewall.",
  ],
];

/** The cause and the remedy of an error met while opening the store. */
export function explain(cause: unknown): string {
  const { code = "", message } = cause as NodeJS.ErrnoException;
  return (
    BY_MESSAGE.find(([pattern]) => pattern.test(message))?.[1] ??
    BY_CODE[certificateProblem(code) ?? code] ??
    `${(message || code).replace(/\s+/g, " ")}. Check the server and READGATE_STORE.`
  );
}
