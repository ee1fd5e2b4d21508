import type { Raw } from "./seeds.js";

export interface UserSeed {
  id: string;
  /** The display name. */
  name?: string;
  /** A `sibling` belongs to another workspace of the same Grid organisation. */
  kind?: "member" | "guest" | "single_channel_guest" | "external" | "sibling" | "bot";
  /** Leaves out `deleted` and the guest flags, as Slack can for someone from another organisation. */
  withoutFlags?: boolean;
  realName?: string;
  /** Slack's `name`. By default, the display name in lower case. */
  handle?: string;
  title?: string;
  tz?: string;
  deactivated?: boolean;
  raw?: Raw;
}

export interface AppSeed {
  /** A bot id, which starts with B. */
  id: string;
  name: string;
  user?: string;
  raw?: Raw;
}

export interface GroupSeed {
  id: string;
  handle: string;
  name?: string;
  members?: string[];
  raw?: Raw;
}

export interface Token {
  token: string;
  user: string;
  scopes: string[];
  revoked?: boolean;
  expired?: boolean;
  /** A Grid organisation's token, which must name a workspace on some methods. */
  orgWide?: boolean;
  /** Added to the answer of auth.test. */
  raw?: Raw;
}

export interface Team {
  id: string;
  name: string;
  /** With a trailing slash. */
  url: string;
  /** The Grid organisation that the workspace belongs to. */
  enterprise?: Omit<Team, "enterprise">;
}

export function known<T>(found: T | undefined, what: string): T {
  if (found === undefined) throw new Error(`The sandbox has no ${what}.`);
  return found;
}

export function addOnce<T>(map: Map<string, T>, id: string, value: T): void {
  if (map.has(id)) throw new Error(`The sandbox already has ${id}.`);
  map.set(id, value);
}

export const botIdOf = (user: string): string => `B${user.slice(1)}`;

/** The part of a workspace that is not its content: people, apps, user groups, emoji and tokens. */
export class Directory {
  readonly users = new Map<string, UserSeed>();
  readonly apps = new Map<string, AppSeed>();
  readonly groups = new Map<string, GroupSeed>();
  readonly emoji = new Map<string, string>();
  readonly tokens = new Map<string, Token>();

  constructor(readonly team: Team) {}

  user(id: string): UserSeed {
    return known(this.users.get(id), `user ${id}`);
  }

  token(token: string): Token {
    return known(this.tokens.get(token), "such token");
  }

  /** A bot user also gets an app, whose id is its own with B for the first letter. */
  addUser(seed: UserSeed): string {
    addOnce(this.users, seed.id, { ...seed });
    if (seed.kind === "bot") this.addApp({ id: botIdOf(seed.id), name: seed.name ?? seed.id, user: seed.id });
    return seed.id;
  }

  updateUser(id: string, change: Omit<UserSeed, "id">): void {
    Object.assign(this.user(id), change);
  }

  deactivate(id: string): void {
    this.updateUser(id, { deactivated: true });
  }

  addApp(seed: AppSeed): string {
    this.apps.set(seed.id, seed);
    return seed.id;
  }

  addGroup(seed: GroupSeed): string {
    addOnce(this.groups, seed.id, seed);
    return seed.id;
  }

  /** `value` is an image's URL, or `alias:name`. */
  addEmoji(name: string, value = `https://emoji.slack-edge.com/${this.team.id}/${name}.png`): void {
    this.emoji.set(name, value);
  }

  /** A bot user's token acts as a bot token, and anyone else's as a user token. */
  addToken(seed: Omit<Token, "token"> & { token?: string }): string {
    const prefix = this.user(seed.user).kind === "bot" ? "xoxb" : "xoxp";
    const token = seed.token ?? `${prefix}-sandbox-${this.team.id}-${this.tokens.size}`;
    addOnce(this.tokens, token, { ...seed, token, scopes: [...seed.scopes] });
    return token;
  }

  setScopes(token: string, scopes: readonly string[]): void {
    this.token(token).scopes = [...scopes];
  }

  addScope(token: string, scope: string): void {
    this.token(token).scopes.push(scope);
  }

  removeScope(token: string, scope: string): void {
    const kept = this.token(token).scopes.filter((held) => held !== scope);
    this.setScopes(token, kept);
  }

  revokeToken(token: string): void {
    this.token(token).revoked = true;
  }

  /** Expires the token, and returns its successor. */
  rotateToken(token: string): string {
    const successor = this.addToken({ ...this.token(token), token: undefined, expired: false });
    this.token(token).expired = true;
    return successor;
  }
}
