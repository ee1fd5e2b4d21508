import { USER_ID } from "../domain/facts.js";
import type { Account, SignIn } from "../domain/sign-in.js";
import { groupBy } from "./group-by.js";
import { authorOf, BadValue, type ChangeNote } from "./input.js";
import type { Installation, ManagerStore } from "./installation.js";

/** Someone who has signed in from an AI app, or has granted search, or both. */
export interface SignedInPerson extends Account {
  /** Newest first. */
  signIns: SignIn[];
  /** Absent when readgate holds no Slack token of theirs. */
  searchGrantedAtMs?: number;
}

/** The people who signed in most recently come first. Slack is not asked. */
export async function listSignIns({ signIns }: ManagerStore, filter: Partial<Account>): Promise<SignedInPerson[]> {
  const rows = (await Promise.all([signIns.list(filter, Date.now()), signIns.searchGrants(filter)])).flat();
  return groupBy(rows, ({ workspace, person }) => `${workspace} ${person}`).map((own) => ({
    workspace: own[0].workspace,
    person: own[0].person,
    signIns: own.filter((row) => "client" in row),
    searchGrantedAtMs: own.find((row) => "grantedAtMs" in row)?.grantedAtMs,
  }));
}

/** Ends a person's sign-ins and forgets their Slack token, in one workspace or in all. Returns what they had. */
export async function removeSignIns(
  installation: Installation,
  { person, workspace }: { person: string; workspace?: string },
  note: ChangeNote,
): Promise<SignedInPerson[]> {
  const author = authorOf(note);
  if (!USER_ID.test(person)) throw new BadValue("user", "expected a Slack user id such as U0123ABCD");
  const store = await installation.store();
  const found = await listSignIns(store, { person, workspace });
  if (found.length === 0)
    throw new BadValue("user", `${person} is not signed in. \`readgate signins list\` shows who is`);
  await store.signIns.removePerson(person, workspace, author);
  return found;
}
