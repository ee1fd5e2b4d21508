import type { Observer } from "../domain/observer.js";
import type { LinkPlatform, Workspace } from "../domain/platform.js";
import type { Controls, Store } from "../domain/store.js";
import type { Zone } from "../domain/zone.js";
import type { ChannelIndex } from "./facts/channel-index.js";

export interface Quotas {
  readsPerMinute: number;
  referencesPerMinute: number;
  /** For the whole workspace: name lookups share a Slack rate limit with standing checks. */
  nameLookupsPerMinute: number;
}

export interface GateOptions {
  workspace: Workspace;
  /** Further platforms whose links are resolved. */
  platforms?: LinkPlatform[];
  store: Store & Pick<Controls, "status">;
  observer: Observer;
  quotas: Quotas;
  now(): number;
}

/** What every call of one gate shares. Nothing in it grants access. */
export interface GateContext extends Required<GateOptions> {
  /** A zone is costly to build. */
  zones: Map<string | undefined, Zone>;
  channelIndex: ChannelIndex;
}

/** The source id of another platform's conversation. No Slack id holds a colon. */
export const foreignId = (platform: LinkPlatform, conversation: string): string => `${platform.name}:${conversation}`;

export function foreignSource(
  { platforms }: GateContext,
  source: string,
): { platform: LinkPlatform; conversation: string } | undefined {
  const platform = platforms.find(({ name }) => source.startsWith(`${name}:`));
  return platform && { platform, conversation: source.slice(platform.name.length + 1) };
}
