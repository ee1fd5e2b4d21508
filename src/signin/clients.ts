import * as z from "zod";
import { type Client, type ClientsFile, MAX_CLIENT_NAME } from "../app/sign-in-clients.js";
import { fail, ok, type Result } from "../domain/result.js";
import { isLoopback } from "../domain/sign-in.js";

const ON_LOOPBACK = ["http://localhost/callback", "http://127.0.0.1/callback"];

/**
 * What these clients publish at the address that is their id. readgate holds copies and fetches none, so nobody can
 * make it send a request by naming a client. A loopback address matches on any port.
 */
const WELL_KNOWN: Client[] = [
  {
    client_id: "https://claude.ai/oauth/mcp-oauth-client-metadata",
    client_name: "Claude",
    redirect_uris: ["https://claude.ai/api/mcp/auth_callback"],
  },
  {
    client_id: "https://claude.ai/oauth/claude-code-client-metadata",
    client_name: "Claude Code",
    redirect_uris: ON_LOOPBACK,
  },
  {
    client_id: "https://chatgpt.com/oauth/client.json",
    client_name: "ChatGPT",
    redirect_uris: ["https://chatgpt.com/connector_platform_oauth_redirect"],
  },
  { client_id: "https://chatgpt.com/oauth/codex/client.json", client_name: "Codex", redirect_uris: ON_LOOPBACK },
  {
    client_id: "https://vscode.dev/oauth/client-metadata.json",
    client_name: "Visual Studio Code",
    redirect_uris: ["http://127.0.0.1/", "https://vscode.dev/redirect"],
  },
];

/** Cursor has no published id. It registers both of these at once, beside a loopback address. */
const CURSOR = ["cursor://anysphere.cursor-mcp/oauth/callback", "https://www.cursor.com/agents/mcp/oauth/callback"];

const REGISTERED = "registered.";
const MAX_ID_LENGTH = 1_500;

const Registration = z.object({ client_name: z.string().nullish(), redirect_uris: z.array(z.string()).min(1).max(10) });

/** One short line, without the characters that hide or reorder text, or the brackets that the audit trail puts around a hostname. */
function cleanName(name: string): string {
  const plain = name
    .normalize("NFKC")
    .replace(/[\p{C}\p{Z}()]+/gu, " ")
    .trim();
  return [...plain].slice(0, MAX_CLIENT_NAME).join("").trim() || "Unnamed app";
}

export interface RegistrationError {
  error: "invalid_client_metadata" | "invalid_redirect_uri";
  error_description: string;
}

/**
 * The clients that people may sign in from. None has a secret: a redirect that is allowed, and PKCE, protect its code.
 * Registration stores nothing, so it cannot fill the store. The id that it returns spells out what was registered, and
 * that is checked again at each use.
 */
export class Clients {
  readonly #listed: Map<string, Client>;
  readonly #redirects: Set<string>;

  constructor(file: ClientsFile) {
    this.#listed = new Map([...WELL_KNOWN, ...file.clients].map((client) => [client.client_id, client]));
    const listed = [...this.#listed.values()].flatMap(({ redirect_uris }) => redirect_uris);
    this.#redirects = new Set([...listed, ...CURSOR, ...file.redirect_uris]);
  }

  /** False for a client that chose its own name. */
  isListed(id: string): boolean {
    return this.#listed.has(id);
  }

  register(request: unknown): Result<Client, RegistrationError> {
    const given = Registration.safeParse(request).data;
    const unfit = (error_description: string) => fail({ error: "invalid_client_metadata", error_description });
    if (!given) return unfit("Send JSON with 1 to 10 redirect_uris, and a client_name.");
    const { redirect_uris } = given;
    const foreign = redirect_uris.findIndex((uri) => !this.#allows(uri));
    if (foreign >= 0) {
      const error_description = `redirect_uris[${foreign}] is not allowed. Whoever runs this server can add it to READGATE_SIGN_IN_CLIENTS.`;
      return fail({ error: "invalid_redirect_uri", error_description });
    }
    const client_name = cleanName(given.client_name ?? "");
    const client_id = REGISTERED + Buffer.from([client_name, ...redirect_uris].join("\n")).toString("base64url");
    return client_id.length > MAX_ID_LENGTH
      ? unfit("The redirect_uris are too long.")
      : ok({ client_id, client_name, redirect_uris });
  }

  find(id: string): Client | undefined {
    if (this.#listed.has(id) || !id.startsWith(REGISTERED)) return this.#listed.get(id);
    const [client_name, ...redirect_uris] = String(Buffer.from(id.slice(REGISTERED.length), "base64url")).split("\n");
    const client = this.register({ client_name, redirect_uris });
    return client.ok && client.value.client_id === id ? client.value : undefined;
  }

  #allows(uri: string): boolean {
    const url = /^[!-"$-~]+$/.test(uri) ? URL.parse(uri) : null;
    return this.#redirects.has(uri) || (url !== null && isLoopback(url));
  }
}
