// `slack-readgate/sandbox`: a stand-in for Slack, for a host's own tests. Every name here is a promise to hosts, so
// the types are written out and none of the sandbox's insides is handed over.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Posted } from "./api/request.js";
import { SAMPLE } from "./sample.js";
import { startTrial } from "./trial.js";
import { BOT } from "./workspace/empty.js";
import type { Workspace } from "./workspace/workspace.js";

export interface SandboxOptions {
  /** Slack's published rate limits, counted over a sliding minute or by a bucket that allows bursts. */
  limits?: "sliding" | "bucket";
  /** Delays each call as a slow day would: a median of 150 ms, and 2% over 1.5 s. */
  latencyTail?: boolean;
  /** Puts the workspace on Enterprise Grid. */
  grid?: boolean;
  /** Called for each `chat.postMessage` and `chat.postEphemeral`. */
  onPost?: (post: Post) => void;
}

/** One call of `chat.postMessage` or `chat.postEphemeral`. */
export interface Post {
  channel: string;
  text: string;
  /** The words that a reader sees: those of the blocks, if there are any. */
  shown: string;
  threadTs?: string;
  /** Set on an ephemeral message: the only person who sees it. */
  user?: string;
  /** Every argument as it was sent, without the token. `blocks` is JSON. */
  params: Record<string, string | undefined>;
}

export interface Message {
  user: string;
  channel: string;
  text: string;
  threadTs?: string;
}

/** The `event` of an Events API payload. */
export interface MessageEvent {
  type: "app_mention" | "message";
  user: string;
  channel: string;
  text: string;
  ts: string;
  thread_ts?: string;
  channel_type?: "im";
  action_token: string;
}

/** The `block_actions` payload for a click on a button of an ephemeral message. As in Slack, it lacks the message. */
export interface Click {
  type: "block_actions";
  user: { id: string };
  channel: { id: string };
  container: { type: "message"; channel_id: string; message_ts: string; is_ephemeral: true; thread_ts?: string };
  /** Post `{"delete_original": true}` here to remove the message. */
  response_url: string;
  actions: [{ type: "button"; action_id: string; value: string }];
}

export interface ChannelSettings {
  name?: string;
  private?: boolean;
  /** `external` is Slack Connect. */
  shared?: "external" | false;
}

/** A change shows in the next call. Naming what does not exist, or adding what does, throws. */
export interface Sandbox {
  /** For `openReadgate(env)`, a child process or a Slack client. The store is a new file, which `close` removes. */
  env: { SLACK_BOT_TOKEN: string; READGATE_SLACK_API_URL: string; READGATE_STORE: string };
  /** Threads of the sample. `planted` is public, and holds a link to the private one. */
  links: { public: string; private: string; planted: string };
  /** What was sent with `chat.postMessage`, oldest first. */
  posts: readonly Post[];
  /** The ephemeral messages that are on someone's screen, oldest first. Slack draws none in a thread without replies. */
  privatePosts: readonly Post[];
  /** Clicks the first button of one of `privatePosts`, or the one with this `action_id`, and returns what Slack would send. */
  click(post: Post, actionId?: string): Click;
  /** Adds a message to the bot, and returns the event that Slack would send for it. */
  say(message: Message): MessageEvent;
  addMessage(message: Message): { ts: string; link: string };
  deleteMessage(channel: string, ts: string): void;
  addUser(user: { id: string; name?: string; kind?: "member" | "guest" | "external" }): void;
  /** The bot is `U0BOT`, and reads only where it is a member. */
  addChannel(channel: { id: string; members: string[] } & ChannelSettings): void;
  updateChannel(id: string, change: ChannelSettings): void;
  join(channel: string, user: string): void;
  leave(channel: string, user: string): void;
  close(): Promise<void>;
}

function addMessage(workspace: Workspace, { user, channel, text, threadTs }: Message): string {
  const seed = { user: workspace.user(user).id, text };
  return threadTs ? workspace.addReply(channel, threadTs, seed) : workspace.addMessage(channel, seed);
}

function say(workspace: Workspace, message: Message): MessageEvent {
  const { user, channel, threadTs } = message;
  const { kind, members } = workspace.conversation(channel);
  const absent = [user, BOT].find((id) => !members.has(id));
  if (absent) throw new Error(`${absent} is not in ${channel}, so Slack would send no event.`);
  const mention = `<@${BOT}>`;
  const text = kind === "im" || message.text.includes(mention) ? message.text : `${mention} ${message.text}`;
  return {
    ...(kind === "im" ? { type: "message", channel_type: "im" } : { type: "app_mention" }),
    user,
    channel,
    text,
    ts: addMessage(workspace, { ...message, text }),
    ...(threadTs && { thread_ts: threadTs }),
    action_token: workspace.index.mintActionToken(user, channel),
  };
}

function click({ params, ts, buttons, ephemeral }: Posted, actionId: string | undefined, respondUrl: string): Click {
  const button = buttons.find((each) => actionId === undefined || each.actionId === actionId);
  if (!button || !ephemeral) throw new Error("That message has no such button.");
  const { channel = "", thread_ts } = params;
  return {
    type: "block_actions",
    user: { id: ephemeral.user },
    channel: { id: channel },
    container: {
      type: "message",
      channel_id: channel,
      message_ts: ts,
      is_ephemeral: true,
      ...(thread_ts && { thread_ts }),
    },
    response_url: `${respondUrl}&ts=${ts}`,
    actions: [{ type: "button", action_id: button.actionId, value: button.value }],
  };
}

/** Serves a new copy of the sample workspace on a free port of 127.0.0.1. */
export async function startSandbox({ limits, latencyTail, grid, onPost }: SandboxOptions = {}): Promise<Sandbox> {
  const posts: Post[] = [];
  const privatePosts: Post[] = [];
  const details = new WeakMap<Post, Posted>();
  const { workspace, apiUrl, botToken, close } = await startTrial({
    limits,
    latencyTail,
    grid,
    onPost(posted) {
      const { params, shown, ephemeral } = posted;
      const { channel = "", text = "", thread_ts: threadTs } = params;
      const post = { channel, text, shown, threadTs, params, ...(ephemeral && { user: ephemeral.user }) };
      if (ephemeral?.visible === false) return;
      (ephemeral ? privatePosts : posts).push(post);
      details.set(post, posted);
      onPost?.(post);
    },
    onDelete(ts) {
      const index = privatePosts.findIndex((post) => details.get(post)?.ts === ts);
      if (index >= 0) privatePosts.splice(index, 1);
    },
  });
  const folder = await mkdtemp(join(tmpdir(), "readgate-sandbox-"));
  return {
    env: { SLACK_BOT_TOKEN: botToken, READGATE_SLACK_API_URL: apiUrl, READGATE_STORE: join(folder, "store.db") },
    links: { public: SAMPLE.thread.link, private: SAMPLE.secret.link, planted: SAMPLE.planted.link },
    posts,
    privatePosts,
    click(post, actionId) {
      const posted = details.get(post);
      if (!posted) throw new Error("click takes one of privatePosts.");
      return click(posted, actionId, `${apiUrl}sandbox.respond?token=${botToken}`);
    },
    say: (message) => say(workspace, message),
    addMessage(message) {
      const ts = addMessage(workspace, message);
      return { ts, link: workspace.permalink(message.channel, ts) };
    },
    deleteMessage: (channel, ts) => workspace.deleteMessage(channel, ts),
    addUser: (user) => void workspace.addUser(user),
    addChannel: ({ members, ...channel }) =>
      void workspace.addChannel({ ...channel, members: members.map((user) => workspace.user(user).id) }),
    updateChannel: (id, change) => workspace.updateChannel(id, change),
    join: (channel, user) => workspace.join(channel, workspace.user(user).id),
    leave: (channel, user) => workspace.leave(channel, workspace.user(user).id),
    close: () => close().then(() => rm(folder, { recursive: true, force: true })),
  };
}
