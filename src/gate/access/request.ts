import { CONVERSATION_ID, DIRECTORY, type Person } from "../../domain/facts.js";
import { type Failed, failed, OUTAGE_WAIT_SECONDS, type Outcome, refused, retryLater } from "../../domain/failure.js";
import type { Workspace } from "../../domain/platform.js";
import { ok } from "../../domain/result.js";
import { decide } from "../../policy/decide.js";
import { mayReadOwnEntries } from "../../policy/names.js";
import type { Action } from "../../policy/query.js";
import type { Block } from "../../quote/fence.js";
import type { Call } from "../runs/call.js";
import { channelsByName } from "./channel-by-name.js";
import { type ChannelPage, type ChannelQuery, listChannels } from "./channel-lists.js";
import { AuthorizedDirectory } from "./directory.js";
import { AuthorizedFile, authorizeShared } from "./files.js";
import type { SourceQuery } from "./judge.js";
import { AuthorizedMessage, threadInScope } from "./message.js";
import type { NamedChannel } from "./quoter.js";
import { explainFault, LISTING, Reads, type SourceRead } from "./reads.js";
import { type Choose, compose, release } from "./release.js";
import { AuthorizedSource } from "./source.js";
import { Toolkit } from "./toolkit.js";
import { mentionedChannel, type Reach, type ReachOptions, reachOf } from "./wide.js";

/** A name may hold no dot, colon or slash, so one that a result repeats can never be a URL. */
const CHANNEL_NAME = /^#?([\p{L}\p{M}\p{N}_・-]{1,80})$/u;

/** The arguments that say what is read. The gate takes them from the call itself, so a tool cannot pick a source. */
export interface SourceArguments {
  link?: string;
  channel?: string;
  channels?: string[];
  ts?: string;
  thread_ts?: string;
  file?: string;
}

/** One call of an agent's tool. */
export interface Read {
  args: SourceArguments;
  choose: Choose<ReadRequest>;
}

const invalid = (message: string): Failed => failed("invalid_arguments", message);

/** Rewords the usual refusal, which speaks of a thread, for the directory. It names no cause either. */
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
  { link, channel, ts, thread_ts }: SourceArguments,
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
  { link, channel, ts, file }: SourceArguments,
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
  readonly #args: SourceArguments;

  constructor(reads: Reads, args: SourceArguments) {
    super(reads);
    this.#reads = reads;
    this.#call = reads.call;
    this.#args = args;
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

  /** The whole conversation that the call's `channel` names, if the scope and the policy allow it. */
  async authorize(): Promise<Outcome<AuthorizedSource>> {
    const id = await this.#idOf(this.#args.channel ?? "");
    const read = id.ok ? await this.#admit({ source: id.value }) : id;
    return read.ok ? ok(new AuthorizedSource(read.value)) : read;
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

  mentionedChannel(name: string): Promise<Outcome<string | undefined>> {
    return mentionedChannel(this.#reads, name);
  }

  /** The message that the call names. Under the `linked` scope it is enough that its thread was quoted. */
  async authorizeMessage(): Promise<Outcome<AuthorizedMessage>> {
    const admitted = await this.#admitMessage("read");
    return admitted.ok ? ok(admitted.value.message) : admitted;
  }

  /** The file that the call names: on a message, in a conversation, or wherever it is shared. */
  async authorizeFile(): Promise<Outcome<AuthorizedFile>> {
    const named = parseFile(this.#call.context.workspace, this.#args);
    if (!named.ok) return named;
    const { file, within } = named.value;
    if (within === "message") {
      const admitted = await this.#admitMessage("open-file");
      return admitted.ok ? ok(new AuthorizedFile(admitted.value.read, file, admitted.value.message)) : admitted;
    }
    const { judge } = this.#call;
    const linked = (await judge.coverage(file)) === "all";
    if (within === undefined) return authorizeShared(this.#reads, file, { linked });
    const id = await this.#idOf(within.channel);
    if (!id.ok) return id;
    // The scope may cover only the thread that holds the file, or the file itself. Slack says where it is shared.
    const covered = await judge.coverage(id.value);
    if (covered !== "all" && (linked || covered.length > 0))
      return authorizeShared(this.#reads, file, { linked, within: id.value });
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

  async #idOf(channel: string): Promise<Outcome<string>> {
    return (await this.#idsOf([channel])[0]) ?? refused();
  }

  /** Turns each argument into an id. All the names share one search, and an id does not wait for it. */
  #idsOf(channels: string[]): Promise<Outcome<string>>[] {
    const parsed = channels.map((channel) => parseChannel(this.#call.context.workspace, channel));
    const names = parsed.flatMap((each) => (each.ok && each.value.startsWith("#") ? each.value.slice(1) : []));
    const named = channelsByName(this.#call, names);
    return parsed.map(async (each) =>
      each.ok && each.value.startsWith("#") ? ((await named).get(each.value.slice(1)) ?? refused()) : each,
    );
  }

  async #admitMessage(action: Action): Promise<Outcome<{ read: SourceRead; message: AuthorizedMessage }>> {
    const named = parseMessage(this.#call.context.workspace, this.#args);
    if (!named.ok) return named;
    const id = await this.#idOf(named.value.channel);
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

  /** If the result lacks `directory`, the requester may read only their own profile and channels. */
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

/** Runs an agent's tool, and releases its answer. */
export async function read(call: Call, { args, choose }: Read): Promise<Outcome<Block>> {
  for (let tries = 1; ; tries++) {
    const reads = new Reads(call);
    // A tool that fails may have read first, so its failure is released and recorded like any other.
    const composed = await compose(reads, new ReadRequest(reads, args), choose).catch((cause: unknown) => {
      call.context.observer.error(call.ledger.tool, cause);
      return retryLater(OUTAGE_WAIT_SECONDS);
    });
    const released = await release(reads, composed);
    if (released.ok) return ok(released.value.block);
    // One of a search's channels has closed meanwhile. A second try is refused it at the start, and answers from the rest.
    if (tries > 1 || !reads.hasLostSource || !reads.hasSeveralConversations) return released;
  }
}
