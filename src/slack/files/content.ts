// What the readers of every format share.
import { sha256 } from "../../domain/hash.js";
import type { FileContent } from "../../domain/message.js";
import type { LoadedFile } from "../../domain/platform.js";
import { type Fetched, ok } from "../../domain/result.js";
import type { Http } from "../../net/http.js";
import type { Api } from "../api.js";

/** `api` and `token` are the credential that reads the file's conversation. */
export interface FileDeps {
  api: Api;
  /** Its value is read for each download, since the token can be replaced after the file was looked up. */
  token: { value: string };
  apiUrl: string;
  http: Http;
  /** Stops a download that nobody is waiting for. */
  signal?: AbortSignal;
  images: boolean;
}

/** A sentence on why the file is not read. Such a file's receipt rests on its name, type and size alone. */
export interface Unread {
  unread: string;
}

export type Loading = Promise<Fetched<LoadedFile | Unread>>;

/** The most text that is read of a canvas or list. */
export const MAX_RENDERED_BYTES = 2_000_000;

export const OUTSIDE_SLACK = "This file is kept outside Slack.";

export const unread = (reason: string): Fetched<Unread> => ok({ unread: reason });

/** Content that Slack's API gives in place of bytes. */
export const rendered = (content: FileContent): Fetched<LoadedFile> =>
  ok({ digest: sha256(JSON.stringify(content)), content: async () => ok(content) });
