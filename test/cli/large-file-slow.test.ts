import { expect, test } from "vitest";
import { fenced, overStdio, world } from "../support/server.js";

test("a file of 20 MB that repeats a secret's name is read and searched within a heap of 256 MB", async () => {
  const { env, data } = await world();
  const file = data.addFile({ name: "a.log", content: `${"password: ".repeat(2_000_000)}.\n✓ DB_PASS=tiger` });
  const ts = data.addMessage("C0SECRET", { user: "U0DANA", files: [file] });
  const { open } = await overStdio({ ...env, NODE_OPTIONS: "--max-old-space-size=256" });
  const run = await open({ scope: "workspace" });
  const { text } = await run.read("slack_file", { channel: "C0SECRET", ts, find: "db_pass" });
  expect(fenced(text).at(-1)).toBe("  2: ✓ DB_PASS=[masked: secret]");
}, 60_000);
