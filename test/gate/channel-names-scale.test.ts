import { expect, test } from "vitest";
import { padded, range, reading, stopClock } from "./reads.support.js";

test("a name among 40,000 channels takes two calls of 20 pages, and later names none", async () => {
  stopClock();
  const { read, data, calls } = await reading();
  for (const n of range(40_000)) data.addChannel({ id: `CN${padded(n)}`, name: `team-${n}`, members: ["U0BOT"] });
  const info = (channel) => read("slack_channel_info", { channel });
  expect((await info("#team-39000")).error).toBe("retry_later");
  expect(calls("conversations.list")).toHaveLength(20);
  expect((await info("#team-39000")).text).toContain("#team-39000 · CN39000");
  expect((await info("#team-7")).text).toContain("#team-7 · CN00007");
  expect(calls("conversations.list")).toHaveLength(40);
}, 120_000);
