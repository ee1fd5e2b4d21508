import { CONVERSATION_ID, DIRECTORY, type Person } from "../../domain/facts.js";
import { type Failed, failed, type Outcome, refused } from "../../domain/failure.js";
import type { Workspace } from "../../domain/platform.js";
import { ok } from "../../domain/result.js";
import { decide } from "../../policy/decide.js";
import { mayReadOwnEntries } from "../../policy/names.js";
import type { Action } from "../../policy/query.js";
import type { QuotedText } from "../../quote/fence.js";
import type { Names } from "../../quote/message.js";
import type { Call } from "../runs/call.js";
import { blockChosenBy, type Choose } from "./answer.js";
import { channelsByName } from "./channel-by-name.js";
import { type ChannelPage, type ChannelQuery, listChannels } from "./channel-lists.js";
import { AuthorizedDirectory } from "./directory.js";
import { AuthorizedFile, authorizeOwnFile } from "./files.js";
import type { SourceQuery } from "./judge.js";
import { AuthorizedMessage } from "./message.js";
import { type NamedView, type Shown, storedNames, viewOf } from "./names.js";
import type { NamedChannel } from "./quoter.js";
import { explainFault, LISTING, type Reads, type SourceRead } from "./reads.js";
import { threadInScope } from "./scope.js";
import { AuthorizedSource } from "./source.js";
import { Toolkit } from "./toolkit.js";
import { mentionedChannel, type Reach, type ReachOptions, reachOf } from "./wide.js";

/** No dot, colon or slash: a name that is echoed in a result can then never be a URL. */
const CHANNEL_NAME = /^#?([\p{L}\p{M}\p{N}_・-]{1,80})$/u;

/** A message, by `link`, or by `channel` and `ts`. */
export interface MessageArguments {
  link?: string;
  channel?: string;
  ts?: string;
  thread_ts?: string;
}

export interface FileArguments extends MessageArguments {
  file?: string;
}

const invalid = (message: string): Failed => failed("invalid_arguments", message);

/** The usual refusal speaks of a thread. This one is as silent about its cause. */
const withoutDirectory = (failure: Failed): Failed =>
  failure.error.code === "refused"
    ? failed("refused", "I can't look up people, channels or emoji for this request.")
    : failure;

/** What a `channel` argument says, before anything is looked up: an id, or `#name`. */
export function parseChannel(workspace: Workspace, channel: string, field = "channel"): Outcome<string> {
  if (CONVERSATION_ID.test(channel)) return ok(channel);
  const [link] = workspace.findLinks(channel);
  if (link?.kind === "channel") return ok(link.conversation);
  const name = CHANNEL_NAME.exec(channel)?.[1];
  if (name === undefined) return invalid(`${field}: expected an id such as C0123ABCD, or a #name.`);
  // Slack's names are lower case, and a block shows a channel that it may not name as #C0123ABCD.
  return ok(CONVERSATION_ID.test(name) && /\d/.test(name) ? name : `#${name}`);
}

function parseMessage(
  workspace: Workspace,
  { link, channel, ts, thread_ts }: MessageArguments,
): Outcome<{ channel: string; message: string; thread?: string }> {
  if (link === undefined) {
    if (channel === undefined) return invalid("channel: give channel and ts, or link.");
    return ts === undefined
      ? invalid("ts: give channel and ts, or link.")
      : ok({ channel, message: ts, thread: thread_ts });
  }
  const [found] = workspace.findLinks(link);
  if (found?.kind !== "message") return invalid("link: expected a link to a message in this Slack workspace.");
  // Models often repeat a link's parts beside it.
  if ((channel ?? found.conversation) !== found.conversation || (ts ?? found.message) !== found.message) {
    return invalid("link: give either link, or channel and ts.");
  }
  return ok({ channel: found.conversation, message: found.message, thread: found.thread ?? thread_ts });
}

function parseFile(
  workspace: Workspace,
  { link, channel, ts, file }: FileArguments,
): Outcome<{ file?: string; within: "message" } | { file: string; within?: { channel: string } }> {
  const [found] = link === undefined ? [] : workspace.findLinks(link);
  if (link !== undefined && !found)
    return invalid("link: expected a link to a file or message in this Slack workspace.");
  if (found?.kind === "file") {
    if (file !== undefined && file !== found.file) return invalid("file: the link is to another file.");
    return channel === undefined && ts === undefined
      ? ok({ file: found.file })
      : invalid("link: a file's own link takes no channel or ts.");
  }
  if (found ? found.kind === "message" : ts !== undefined) return ok({ file, within: "message" });
  if (file === undefined) return invalid("file: give its id, or the file's own link as link.");
  if (found) return ok({ file, within: { channel: found.conversation } });
  return ok(channel === undefined ? { file } : { file, within: { channel } });
}

/** All that an agent's tool is given. It can fetch nothing: it hands out the objects that can, or a refusal. */
export class ReadRequest extends Toolkit {
  readonly #reads: Reads;
  readonly #call: Call;
  #args: { channels?: string[] } = {};

  constructor(reads: Reads) {
    super(reads);
    this.#reads = reads;
    this.#call = reads.call;
  }

  /** Runs a tool behind the boundary. */
  static run(request: ReadRequest, args: object, choose: Choose<ReadRequest>): Promise<Outcome<QuotedText>> {
    request.#args = structuredClone(args);
    return blockChosenBy(request.#reads, request, choose);
  }

  /** The distinct channels of the call's own `channels` argument, with no Slack call. */
  namedChannels(): Outcome<NamedChannel[]> {
    const distinct = new Set<string>();
    for (const channel of this.#args.channels ?? []) {
      const parsed = parseChannel(this.#call.context.workspace, channel, "channels");
      if (!parsed.ok) return parsed;
      distinct.add(parsed.value);
    }
    return ok([...distinct].map((given) => ({ given })));
  }

  /** The manager's rule, for the cleaners of src/quote. */
  get maskSecrets(): boolean {
    return this.#call.rules.mask_secrets;
  }

  /** Checks a `channel` argument's form, with no Slack call. `field` names the argument in the error. */
  parseChannel(channel: string, field?: string): Outcome<string> {
    return parseChannel(this.#call.context.workspace, channel, field);
  }

  /** Scope, facts and policy, for a whole conversation given by id, name or link. */
  async authorize(channel: string): Promise<Outcome<AuthorizedSource>> {
    return (await this.authorizeAll([channel]))[0] ?? refused();
  }

  /** The same for several, in their order. They share their lookups. */
  async authorizeAll(channels: string[]): Promise<Outcome<AuthorizedSource>[]> {
    const ids = await Promise.all(this.#idsOf(channels));
    const reads = await Promise.all(ids.map((id) => (id.ok ? this.#admit({ source: id.value }) : id)));
    return reads.map((read) => (read.ok ? ok(new AuthorizedSource(read.value)) : read));
  }

  /** What a search or a catch-up may read: the call's own `channels`, or else all that the run covers. */
  async reach(options: ReachOptions): Promise<Outcome<Reach>> {
    const named = this.namedChannels();
    if (!named.ok) return named;
    const ids = await Promise.all(this.#idsOf(named.value.map(({ given }) => given)));
    return reachOf(
      this.#reads,
      named.value.map((each, at) => ({ named: each, id: ids[at] ?? refused() })),
      options,
    );
  }

  mentionedChannel(name: string): Promise<string | undefined> {
    return mentionedChannel(this.#reads, name);
  }

  /** Scope, facts and policy for one message. Under the `linked` scope it is enough that its thread was quoted. */
  async authorizeMessage(args: MessageArguments): Promise<Outcome<AuthorizedMessage>> {
    const admitted = await this.#admitMessage(args, "read");
    return admitted.ok ? ok(admitted.value.message) : admitted;
  }

  /** The same for one file: of a message, of a conversation, or of any conversation that it is shared to. */
  async authorizeFile(args: FileArguments): Promise<Outcome<AuthorizedFile>> {
    const named = parseFile(this.#call.context.workspace, args);
    if (!named.ok) return named;
    const { file, within } = named.value;
    if (within === undefined) return authorizeOwnFile(this.#reads, file);
    if (within === "message") {
      const admitted = await this.#admitMessage(args, "open-file");
      return admitted.ok ? ok(new AuthorizedFile(admitted.value.read, file, admitted.value.message)) : admitted;
    }
    const id = (await this.#idsOf([within.channel])[0]) ?? refused();
    if (!id.ok) return id;
    // The scope may cover only the thread that holds the file, or the file itself. Slack says where it is shared.
    const [ofChannel, ofFile] = await Promise.all([id.value, file].map((each) => this.#call.judge.coverage(each)));
    if (ofChannel !== "all" && (ofFile === "all" || ofChannel?.length))
      return authorizeOwnFile(this.#reads, file, id.value);
    const read = await this.#admit({ source: id.value, action: "open-file" });
    return read.ok ? ok(new AuthorizedFile(read.value, file)) : read;
  }

  async authorizeDirectory(): Promise<Outcome<AuthorizedDirectory>> {
    const read = await this.#admit({ source: DIRECTORY, action: "list" });
    return read.ok ? ok(new AuthorizedDirectory(read.value)) : withoutDirectory(read);
  }

  /** The requester's own entry in the directory, which even a guest may read. */
  async ownProfile(): Promise<Outcome<Person>> {
    const { judge, ledger } = this.#call;
    const admitted = await this.#admitOwnEntries();
    if (!admitted.ok) return admitted;
    const { requester, directory } = admitted.value;
    if (directory) {
      directory.fetches.push(LISTING);
      return ok(requester);
    }
    const decision = decide({ action: "name", facts: { ownProfileTo: judge.destinations }, rules: this.#call.rules });
    if (!decision.allow) return withoutDirectory(ledger.refuse(undefined, decision));
    ledger.audit(undefined, decision);
    return ok(requester);
  }

  /** One page of the channels that this run can read. A guest gets those that they are in. */
  async listChannels(query: ChannelQuery): Promise<Outcome<ChannelPage>> {
    const admitted = await this.#admitOwnEntries();
    if (!admitted.ok) return admitted;
    const page = await listChannels(this.#reads, query, admitted.value.directory);
    return page.ok ? page : explainFault(this.#call, page.error, "page of channels. Start again without a cursor");
  }

  /** The requester's clock, and the names that this run may see for what is about to be shown. */
  view(shown: Shown): Promise<NamedView> {
    return viewOf(this.#reads, shown);
  }

  /** Only names that are known already, with no Slack call. They are for matching, and must not be shown. */
  storedNames(ids: string[]): Promise<Names> {
    return storedNames(this.#call, ids);
  }

  /** The id behind each argument. An id that was given waits for no name. */
  #idsOf(channels: string[]): Promise<Outcome<string>>[] {
    const parsed = channels.map((channel) => this.parseChannel(channel));
    const names = parsed.flatMap((each) => (each.ok && each.value.startsWith("#") ? each.value.slice(1) : []));
    const named = channelsByName(this.#call, names);
    return parsed.map(async (each) =>
      each.ok && each.value.startsWith("#") ? ((await named).get(each.value.slice(1)) ?? refused()) : each,
    );
  }

  async #admitMessage(
    args: MessageArguments,
    action: Action,
  ): Promise<Outcome<{ read: SourceRead; message: AuthorizedMessage }>> {
    const named = parseMessage(this.#call.context.workspace, args);
    if (!named.ok) return named;
    const id = (await this.#idsOf([named.value.channel])[0]) ?? refused();
    if (!id.ok) return id;

    const covered = await this.#call.judge.coverage(id.value);
    const threadOnly = covered !== "all";
    const thread = threadOnly ? await threadInScope(this.#call, id.value, covered, named.value) : named.value.thread;
    const read = await this.#admit({ source: id.value, action, threads: thread === undefined ? [] : [thread] });
    if (!read.ok) return read;
    // A link that could not be checked is in scope by its own ts, which may turn out to be a reply's.
    const { message } = named.value;
    const target = { message, thread, threadOnly: threadOnly && thread !== message };
    return ok({ read: read.value, message: new AuthorizedMessage(read.value, target) });
  }

  /** Without `directory`, the requester may read only their own entries of it. */
  async #admitOwnEntries(): Promise<Outcome<{ requester: Person; directory?: SourceRead }>> {
    const { judge, ledger } = this.#call;
    const [directory, gathered] = await Promise.all([judge.decide(DIRECTORY), judge.facts.gather([])]);
    if (directory.allow) return ok({ requester: directory.requester, directory: this.#reads.add(directory) });
    return gathered.ok && mayReadOwnEntries(gathered.value.requester.standing)
      ? ok({ requester: gathered.value.requester })
      : withoutDirectory(ledger.refuse(DIRECTORY, directory));
  }

  async #admit(query: SourceQuery): Promise<Outcome<SourceRead>> {
    const judgement = await this.#call.judge.decide(query);
    return judgement.allow ? ok(this.#reads.add(judgement)) : this.#call.ledger.refuse(query.source, judgement);
  }
}
