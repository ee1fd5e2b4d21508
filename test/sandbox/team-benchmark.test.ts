import { expect, onTestFinished, test } from "vitest";
import { openReadgate } from "../../src/index.js";
import { buildCompany } from "../../tools/bench/team/company.js";
import { Dice } from "../../tools/bench/team/dice.js";
import { pickRequest } from "../../tools/bench/team/requests.js";
import { sqlite } from "../support/stores.js";
import { open } from "./support.js";

// The benchmark counts every refusal as a false one, so none of its requests may deserve one.
test.each([
  ["the bot alone", false],
  ["a read account", true],
])("every request of the team benchmark is legitimate, with %s", async (_name, readAccount) => {
  const company = buildCompany(1, { readAccount });
  const { sandbox } = await open({ workspace: company.workspace });
  const location = await sqlite.fresh();
  const gate = await openReadgate({
    SLACK_BOT_TOKEN: sandbox.botToken,
    READGATE_SLACK_API_URL: sandbox.apiUrl,
    READGATE_STORE: location,
    // The requests come without their pauses here.
    READGATE_READS_PER_MINUTE: "1000",
    READGATE_REFERENCES_PER_MINUTE: "1000",
    ...(readAccount && { READGATE_READ_ACCOUNT: "ACCOUNT", ACCOUNT: sandbox.accountToken }),
  });
  onTestFinished(() => gate.close());

  const dice = new Dice(1);
  const requests = Array.from({ length: 100 }, () => pickRequest(company, dice));
  const withGuests = requests.filter(({ origin }) => company.channels.find(({ id }) => id === origin)?.guests.length);
  expect(withGuests.length).toBeGreaterThan(1);
  for (const { requester, origin, link, reads } of new Set([...requests.slice(0, 8), ...withGuests])) {
    const run = await gate.openRun({ requester, origin, task: crypto.randomUUID(), scope: "workspace" });
    expect((await run.resolveReferences(link)).references).toMatchObject([{ status: "quoted" }]);
    for (const { tool, args } of reads) {
      expect(await run.tools.find(({ name }) => name === tool).call(args)).not.toHaveProperty("error");
    }
    expect(await run.checkPublication(origin, "Done.")).toMatchObject({ allowed: true });
  }
});
