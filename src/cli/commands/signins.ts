import type { Command } from "commander";
import { listSignIns, removeSignIns, type SignedInPerson } from "../../admin/signins.js";
import { clientLabel } from "../../domain/sign-in.js";
import { count } from "../../domain/words.js";
import { type ManagerFlags, noteOf, subcommand, withChangeFlags, withInstallation, withStore } from "../manager.js";
import { example, parseUser, workspaceOption } from "../options.js";
import { isoTime, jsonLine, report, stream, table, timeCell } from "../output.js";
import { warn } from "../terminal.js";

const COLUMNS = ["USER", "WORKSPACE", "SEARCH", "CLIENT", "READS", "SIGNED IN", "LAST USED", "RUN"];

const asJson = ({ person, workspace, signIns, searchGrantedAtMs }: SignedInPerson): string =>
  jsonLine({
    user: person,
    workspace,
    search_granted: searchGrantedAtMs === undefined ? null : isoTime(searchGrantedAtMs),
    sign_ins: signIns.map((signIn) => ({
      run: signIn.id,
      client: signIn.client,
      hostname: signIn.hostname,
      private: signIn.private,
      signed_in: isoTime(signIn.signedInAtMs),
      last_used: isoTime(signIn.usedAtMs),
      expires: isoTime(signIn.expiresAtMs),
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

const runList = (person: string | undefined, { workspace, json }: ManagerFlags): Promise<void> =>
  withStore(async (store) => {
    const people = await listSignIns(store, { person, workspace });
    if (people.length === 0) return warn(`There is no such sign-in in ${store.location}.`);
    await stream(json ? people.map(asJson) : table([COLUMNS, ...people.flatMap(rowsOf)]));
  });

async function runRemove(person: string, { workspace, ...flags }: ManagerFlags): Promise<void> {
  const removed = await withInstallation((opened) => removeSignIns(opened, { person, workspace }, noteOf(flags)));
  const ended = count(removed.flatMap(({ signIns }) => signIns).length, "sign-in");
  const token = removed.some((each) => each.searchGrantedAtMs) ? ", and forgot their Slack token" : "";
  const message = `Ended ${ended} of ${person}${token}. They can sign in again, unless you run \`readgate revoke --requester ${person}\`.`;
  report(flags, { message, user: person }, [message]);
}

export function declare(signins: Command): void {
  signins
    .description("Who has signed in from which AI app, and who has granted search. Servers obey on their next request.")
    .addHelpText("after", example("readgate signins list", "readgate signins remove U0123ABCD"));
  const where = "only in the workspace with this team id (default: all)";
  subcommand(signins, "list", "list each person's sign-ins", "list U0123ABCD")
    .argument("[user]", "only this Slack user's", parseUser)
    .addOption(workspaceOption(where))
    .action(runList);
  const remove = "end a person's sign-ins, and forget their Slack token";
  withChangeFlags(subcommand(signins, "remove", remove, "remove U0123ABCD --reason 'Lost laptop'"))
    .argument("<user>", "the Slack user's id")
    .addOption(workspaceOption(where))
    .action(runRemove);
}
