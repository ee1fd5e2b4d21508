import { sampleWorkspace } from "./sample.js";
import { BOT } from "./workspace/empty.js";
import type { Workspace } from "./workspace/workspace.js";

const PEOPLE = ["Amara", "Bruno", "Chen", "Elif", "Farid", "Greta", "Hiro", "Ines", "Jonas", "Kavya"];
const STAFF = ["U0DANA", "U0SAM", ...PEOPLE.map((name) => `U0${name.toUpperCase()}`)];
const LEADS = STAFF.slice(0, 5);

/** The ids that a script for `companyWorkspace` needs. */
export const COMPANY = {
  staff: STAFF,
  leads: LEADS,
  /** Public, with the bot in them. */
  open: ["C0SUPPORT", "C0INCIDENTS", "C0PRODUCT", "C0RELEASES", "C0SALES"],
  /** Public, and the bot was never invited. */
  uninvited: ["C0DESIGN", "C0DESIGN", "C0MARKETING"],
  /** Private, for the leads and the bot. */
  leadership: "C0LEADERSHIP",
  dmOf: (user: string): string => `D${user.slice(1)}`,
};

/** The sample, with enough people and channels for a week of a small company's work. */
export function companyWorkspace(): Workspace {
  const workspace = sampleWorkspace();
  for (const name of PEOPLE) {
    const id = workspace.addUser({ id: `U0${name.toUpperCase()}`, name, tz: "Europe/London" });
    workspace.addDm({ id: COMPANY.dmOf(id), members: [id, BOT] });
    workspace.join("C0GENERAL", id);
  }
  const add = (id: string, members: string[], isPrivate = false): string =>
    workspace.addChannel({ id, name: id.slice(2).toLowerCase(), members, private: isPrivate });
  for (const id of COMPANY.open) add(id, [...STAFF, BOT]);
  add("C0MARKETING", STAFF);
  workspace.join("C0HR", BOT);
  add(COMPANY.leadership, [...LEADS, BOT], true);
  return workspace;
}
