// What an agent's tool gets from the gate. .dependency-cruiser.cjs keeps src/catalog/agent from importing the gate itself.

import type * as facts from "../domain/facts.js";
import { USER_ID } from "../domain/facts.js";
import type * as failure from "../domain/failure.js";
import type * as message from "../domain/message.js";
import type * as platform from "../domain/platform.js";
import { ok, type Result } from "../domain/result.js";
import type * as zone from "../domain/zone.js";
import type { Handed } from "../gate/access/boundary.js";
import type * as files from "../gate/access/files.js";
import type * as quoter from "../gate/access/quoter.js";
import type * as answers from "../gate/access/release.js";
import type { ReadRequest } from "../gate/access/request.js";
import type { AuthorizedSource } from "../gate/access/source.js";
import type * as toolkit from "../gate/access/toolkit.js";
import type * as wide from "../gate/access/wide.js";
import type * as wideSource from "../gate/access/wide-source.js";
import type * as fileText from "../quote/file/file-text.js";
import type { Takes } from "./agent-arguments.js";
import type { AgentTool } from "./tool.js";

export { setImmediate as letOthersRun } from "node:timers/promises";
export { DAY_MS } from "../domain/dates.js";
export type { Window } from "../domain/platform.js";
export { ok } from "../domain/result.js";
export type { Sort } from "../domain/search-index.js";
export { within } from "../domain/window.js";
export type { LinkQuoting } from "../gate/access/links.js";
export { MAX_BODY_BYTES } from "../quote/fence.js";
export { LINE_BREAK } from "../quote/file/file-text.js";
export type { Excerpt } from "../quote/file/lines.js";
export { say } from "../quote/say.js";
export { saySearch } from "../quote/say-search.js";
export { byteLength, cleanName, cutToBytes, INDENT } from "../quote/text.js";
export { join, type Optional, type Quoted, type Words } from "../quote/words.js";
export { phrasesOf } from "./agent-arguments.js";
export type { Handed };

export type Slack = Handed<ReadRequest>;
export type Toolkit = Handed<toolkit.Toolkit>;
export type Source = Handed<AuthorizedSource>;
export type WideSource = Handed<wideSource.WideSource>;
export type Reach = Handed<wide.Reach>;
export type Quoter = Handed<quoter.Quoter>;
export type SearchableText = Handed<quoter.SearchableText>;
export type MessageLine = Handed<quoter.MessageLine>;
export type MessageStyle = Handed<quoter.MessageStyle>;
export type Message = Handed<message.Message>;
export type Thread = Handed<platform.Thread>;
export type History = Handed<platform.History>;
export type LaterHistory = Handed<platform.LaterHistory>;
export type Conversation = Handed<facts.Conversation>;
export type Person = Handed<facts.Person>;
export type ReadFile = Handed<files.ReadFile>;
export type FileText = Handed<fileText.FileText>;
export type FileSection = Handed<fileText.Section>;
export type Zone = Handed<zone.Zone>;
export type Failure = Handed<failure.Failure>;
export type Failed = { ok: false; error: Failure };
export type Outcome<Value> = Readonly<Result<Value, Failure>>;
export type Answer = Handed<answers.Answer>;

export const isUserId = (text: string): boolean => USER_ID.test(text);

export const answer = (described: Answer): Outcome<Answer> => ok(described);

/** Declares a tool. catalog.ts puts it behind the gate, so a tool's own module never holds what is served. */
export const agentTool = <const Taken extends Takes>(tool: AgentTool<Taken>): AgentTool<Taken> => tool;
