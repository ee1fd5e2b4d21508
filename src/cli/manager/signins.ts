import { listSignIns, removeSignIns, type SignedInPerson } from "../../admin/signins.js";
import { secretId } from "../../app/search-grants.js";
import { type Env, secretSetting } from "../../app/settings.js";
import { UsageError } from "../../domain/result.js";
import { clientLabel } from "../../domain/sign-in.js";
import { print, warn } from "../terminal.js";
import { type ChangeFlags, noteOf, orUsageError, timeCell } from "./change.js";
import { withInstallation } from "./installation.js";
import { jsonLine, stream, table } from "./output.js";

export interface ListFlags {
  workspace?: string;
  json?: boolean;
}
export type RemoveFlags = ListFlags & ChangeFlags;

const COLUMNS = ["USER", "WORKSPACE", "SEARCH", "CLIENT", "READS", "SIGNED IN", "LAST USED", "RUN"];

const iso = (atMs: number): string => new Date(atMs).toISOString();

const asJson = ({ person, workspace, signIns, searchGrantedAtMs }: SignedInPerson): string =>
  jsonLine({
    user: person,
    workspace,
    search_granted: searchGrantedAtMs === undefined ? null : iso(searchGrantedAtMs),
    sign_ins: signIns.map((signIn) => ({
      run: signIn.id,
      client: signIn.client,
      hostname: signIn.hostname,
      private: signIn.private,
      signed_in: iso(signIn.signedInAtMs),
      last_used: iso(signIn.usedAtMs),
      expires: iso(signIn.expiresAtMs),
    })),
  });

function rowsOf({ person, workspace, signIns, searchGrantedAtMs }: SignedInPerson): string[][] {
  const who = [person, workspace, searchGrantedAtMs === undefined ? "no" : "granted"];
  const rows = signIns.map((signIn) => [
    ...who,
    clientLabel(signIn),
    signIn.private ? "private too" : "public",
    timeCell(signIn.signedInAtMs),
    timeCell(signIn.usedAtMs),
    signIn.id,
  ]);
  return rows.length > 0 ? rows : [who];
}

export const runList = (person: string | undefined, { workspace, json }: ListFlags, env: Env): Promise<void> =>
  withInstallation(env, async (installation) => {
    const people = await listSignIns(installation, { person, workspace });
    if (people.length === 0) return warn(`There is no such sign-in in ${(await installation.store()).location}.`);
    await stream(json ? people.map(asJson) : table([COLUMNS, ...people.flatMap(rowsOf)]));
  });

export const runRemove = (person: string, { workspace, ...flags }: RemoveFlags, env: Env): Promise<void> =>
  withInstallation(env, async (installation) => {
    const { message } = orUsageError(await removeSignIns(installation, { person, workspace }, noteOf(flags, env)));
    print(flags.json ? jsonLine({ message, user: person }) : message);
  });

export const runPrune = (env: Env): Promise<void> =>
  withInstallation(env, async (installation) => {
    const secret = secretSetting(env);
    if (secret === undefined) throw new UsageError("READGATE_SECRET is not set. Set it as your servers have it.");
    const { signIns } = (await installation.store()).store;
    const deleted = await signIns.countOfOtherSecrets(secretId(secret), Date.now());
    await signIns.dropOtherSecrets(secretId(secret), Date.now());
    print(`Deleted the sign-ins and search grants that were made with another READGATE_SECRET: ${deleted}.`);
  });
