import type { ZodType } from "zod";
import { ACCOUNT, BOT, emptyWorkspace } from "../workspace/empty.js";
import type { ChannelSeed } from "../workspace/seeds.js";
import type { Workspace } from "../workspace/workspace.js";
import { oneLine, openArchive, problem } from "./archive.js";
import { addMessages } from "./messages.js";
import { Channel, type Loading, readRecords, User } from "./records.js";

const USERS = "users.json";
const DAY = /^([^/]+)\/\d{4}-\d\d-\d\d\.json$/;
/** Comments on a canvas or list, which belong to no conversation. */
const FILE_COMMENTS = /^FC[:_]F/;

type Add = (workspace: Workspace, seed: ChannelSeed & { members: string[] }) => void;

const addChannel: Add = (workspace, seed) =>
  workspace.addChannel({ ...seed, members: [...seed.members, BOT, ...(seed.private ? [ACCOUNT] : [])] });

/** A DM between two people has no room for the bot, so neither credential sees it. */
const LISTS: Record<string, Add> = {
  "channels.json": addChannel,
  "groups.json": (workspace, seed) => addChannel(workspace, { ...seed, private: true }),
  "mpims.json": (workspace, seed) => workspace.addGroupDm({ ...seed, members: [...seed.members, BOT] }),
  "dms.json": (workspace, seed) => workspace.addDm(seed),
};

/** Nothing, or the one top folder that holds the export. */
function findRoot(loading: Loading, path: string): string {
  if (loading.json.has(USERS)) return "";
  const [first, second] = [...loading.json.keys()].filter((name) => /^[^/]+\/users\.json$/.test(name));
  if (first === undefined) throw problem(path, `it has no ${USERS}. Give the ZIP from Slack, or its unpacked folder`);
  if (second !== undefined) throw problem(path, `it holds several exports (${first}, ${second}). Give one of them`);
  return first.slice(0, -USERS.length);
}

/** An export does not say whose it is, so the team is the one that most of its people belong to. */
function homeTeam(users: User[]): { id?: string } {
  const counts = new Map<string, number>();
  for (const { team_id } of users) if (team_id) counts.set(team_id, (counts.get(team_id) ?? 0) + 1);
  const [commonest] = [...counts].sort((a, b) => b[1] - a[1]);
  return commonest ? { id: commonest[0] } : {};
}

/** Nothing can be placed without the lists of people and conversations, so an unreadable one stops the load. */
function readList<T>(loading: Loading, file: string, shape: ZodType<T>): T[] {
  const records = readRecords(loading, file, shape);
  if (!records.ok) throw problem(file, records.error);
  return records.value;
}

function withUsers(loading: Loading, file: string): Workspace {
  const users = readList(loading, file, User);
  const workspace = emptyWorkspace(homeTeam(users));
  for (const user of users) {
    const { id, name, profile } = user;
    if (id === BOT || id === ACCOUNT) continue;
    if (workspace.users.has(id)) {
      loading.warn(file, `a second entry for ${id} was skipped`);
      continue;
    }
    workspace.addUser({ id, name, kind: user.is_bot ? "bot" : "member", deactivated: user.deleted, raw: user });
    if (profile?.bot_id) workspace.addApp({ id: profile.bot_id, name: name ?? id, user: id });
  }
  return workspace;
}

function sharingOf(channel: Channel): ChannelSeed["shared"] {
  if (channel.is_org_shared) return "org";
  if (channel.is_ext_shared || channel.is_shared) return "external";
  return channel.is_pending_ext_shared ? "pending" : false;
}

const seedOf = (channel: Channel) => ({
  id: channel.id,
  name: channel.name,
  members: channel.members ?? [],
  private: channel.is_private,
  shared: sharingOf(channel),
  archived: channel.is_archived,
  topic: channel.topic?.value,
  purpose: channel.purpose?.value,
  raw: channel.created === undefined ? {} : { created: channel.created },
});

/** Returns the conversations by the name of their folder, which for a DM is its id. Two may have one name. */
function addConversations(workspace: Workspace, loading: Loading, root: string): Map<string, Channel[]> {
  const byFolder = new Map<string, Channel[]>();
  for (const [list, add] of Object.entries(LISTS)) {
    for (const channel of readList(loading, root + list, Channel)) {
      const folder = (channel.name ?? channel.id).normalize();
      if (workspace.conversations.has(channel.id)) {
        loading.warn(root + list, `a second entry for ${channel.id} was skipped`);
        continue;
      }
      add(workspace, seedOf(channel));
      byFolder.set(folder, [...(byFolder.get(folder) ?? []), channel]);
    }
  }
  return byFolder;
}

function daysByFolder(loading: Loading, root: string): Map<string, string[]> {
  const days = new Map<string, string[]>();
  for (const file of [...loading.json.keys()].sort()) {
    const folder = file.startsWith(root) ? DAY.exec(file.slice(root.length))?.[1] : undefined;
    if (folder === undefined || FILE_COMMENTS.test(folder)) continue;
    const files = days.get(folder) ?? [];
    days.set(folder, files);
    files.push(file);
  }
  return days;
}

/**
 * A workspace from a Slack export, as a folder or a ZIP, with a bot and a read account added to it.
 * An odd record is skipped, with a line to `warn`. What is no export throws a `SetupError` that names the cause.
 */
export function loadExport(path: string, warn: (line: string) => void = () => {}): Workspace {
  const loading: Loading = { ...openArchive(path), warn: (file, what) => warn(oneLine(`${file}: ${what}.`)) };
  const root = findRoot(loading, path);
  if (!Object.keys(LISTS).some((list) => loading.json.has(root + list))) throw problem(path, "it has no channels.json");
  const workspace = withUsers(loading, root + USERS);
  const byFolder = addConversations(workspace, loading, root);
  for (const [folder, days] of daysByFolder(loading, root)) {
    // A ZIP that does not flag its names as UTF-8 is read as Latin-1.
    const unflagged = Buffer.from(folder, "latin1").toString();
    const [channel, namesake] = byFolder.get(folder.normalize()) ?? byFolder.get(unflagged.normalize()) ?? [];
    // Guessing between two could put a private channel's messages in a public one.
    if (!channel || namesake) {
      loading.warn(
        root + folder,
        `the folder was skipped: ${channel ? "two conversations have" : "no conversation has"} its name`,
      );
      continue;
    }
    addMessages(workspace, loading, channel.id, days);
    const { messages } = workspace.conversation(channel.id);
    for (const { id } of channel.pins ?? []) if (id && messages.has(id)) workspace.addPin(channel.id, id);
  }
  return workspace;
}
