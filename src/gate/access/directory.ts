import { DIRECTORY, type Person } from "../../domain/facts.js";
import { ok } from "../../domain/result.js";
import { objectionTo } from "../../policy/decide.js";
import { takeNameLookups } from "../facts/names.js";
import { type FetchOutcome, LISTING, type SourceRead } from "./reads.js";

/** People and emoji, once the policy has allowed them. */
export class AuthorizedDirectory {
  readonly #read: SourceRead;

  constructor(read: SourceRead) {
    this.#read = read;
    read.fetches.push(LISTING);
  }

  async emoji(): Promise<FetchOutcome<{ name: string; alias?: string }[]>> {
    return this.#read.outcomeOf(await this.#read.call.context.workspace.emoji(), "emoji list");
  }

  /** The profiles of those `ids` that Slack knows. */
  async people(ids: string[]): Promise<FetchOutcome<Person[]>> {
    const { call } = this.#read;
    const overQuota = objectionTo({ quota: { ...(await takeNameLookups(call, ids.length)), needed: ids.length } });
    if (overQuota) return call.ledger.refuse(DIRECTORY, overQuota);
    const people: Person[] = [];
    for (const found of await Promise.all(ids.map((id) => call.context.workspace.person(id)))) {
      if (found.ok) people.push(found.value);
      else if (found.error.kind !== "not_found") return this.#read.outcomeOf(found, "user");
    }
    return ok(people);
  }

  /** Everyone of this workspace, up to five minutes old. Outsiders are left out, since one may be known only from a private channel. */
  async colleagues(): Promise<FetchOutcome<Person[]>> {
    const roster = this.#read.outcomeOf(await this.#read.call.context.workspace.roster(), "list of people");
    return roster.ok ? ok([...roster.value.values()].filter(({ label }) => label !== "external")) : roster;
  }
}
