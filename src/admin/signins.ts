import { USER_ID, WORKSPACE_ID } from "../domain/facts.js";
import { ok } from "../domain/result.js";
import type { Account, SignIn } from "../domain/sign-in.js";
import { count } from "../domain/words.js";
import { authorOf, type ChangeNote } from "./author.js";
import type { Installation } from "./installation.js";
import { type Checked, problem } from "./problem.js";

/** Someone who has signed in from an AI app, or has granted search, or both. */
export interface SignedInPerson extends Account {
  /** Newest first. */
  signIns: SignIn[];
  /** Absent when readgate holds no Slack token of theirs. */
  searchGrantedAtMs?: number;
}

/** Those who signed in most recently come first. Slack is not asked. */
export async function listSignIns(
  installation: Installation,
  filter: Partial<Account> = {},
): Promise<SignedInPerson[]> {
  const { store } = await installation.store();
  const [signIns, grants] = await Promise.all([
    store.signIns.list(filter, Date.now()),
    store.signIns.searchGrants(filter),
  ]);
  const people = new Map<string, SignedInPerson>();
  function entryOf({ workspace, person }: Account): SignedInPerson {
    const entry = people.get(`${workspace} ${person}`) ?? { workspace, person, signIns: [] };
    people.set(`${workspace} ${person}`, entry);
    return entry;
  }
  for (const signIn of signIns) entryOf(signIn).signIns.push(signIn);
  for (const grant of grants) entryOf(grant).searchGrantedAtMs = grant.grantedAtMs;
  return [...people.values()];
}

/** Ends a person's sign-ins and forgets their Slack token, in one workspace or in all. They can sign in again. */
export async function removeSignIns(
  installation: Installation,
  { person, workspace }: { person: string; workspace?: string },
  note: ChangeNote,
): Promise<Checked<{ message: string }>> {
  const author = authorOf(note);
  if (!author.ok) return author;
  if (!USER_ID.test(person)) return problem("user", "expected a Slack user id such as U0123ABCD");
  if (workspace !== undefined && !WORKSPACE_ID.test(workspace))
    return problem("workspace", "expected a team id such as T0123ABCD");
  const found = await listSignIns(installation, { person, workspace });
  if (found.length === 0) return problem("user", `${person} is not signed in. \`readgate signins list\` shows who is`);

  await (await installation.store()).store.signIns.removePerson(person, workspace, author.value);
  const ended = count(found.flatMap(({ signIns }) => signIns).length, "sign-in");
  const token = found.some((each) => each.searchGrantedAtMs) ? ", and forgot their Slack token" : "";
  return ok({
    message: `Ended ${ended} of ${person}${token}. They can sign in again, unless you run \`readgate revoke --requester ${person}\`.`,
  });
}
