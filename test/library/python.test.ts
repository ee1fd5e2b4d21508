import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { startSandbox } from "../../src/sandbox/public.js";
import { HOST_KEY, replica } from "../http/support.js";

const CONVERSATION = `
import sys, host
public, private = sys.argv[1:]

def model(system, messages, tools, call_tool):
    assert "U0DANA" in system and all(tool["name"].startswith("slack_") for tool in tools)
    assert "outside this request's scope" in call_tool("slack_history", {"channel": "C0DESIGN"})
    return f"**{len(messages)}** messages. " + ("Bluebird" if "Bluebird" in str(messages) else "No secret")

saved = None
for text in [public, private, "And now?"]:
    outcome, saved = host.answer("U0DANA", "C0GENERAL", text, model, saved)
    if "share" in outcome:
        host.share(outcome, "U0DANA", "C0GENERAL")
host.answer("U0DANA", "C0FRONT", "Elsewhere, with the same memory", model, saved)
`;

test("the Python host answers, remembers, answers privately and shares", async () => {
  const slack = await startSandbox();
  onTestFinished(() => slack.close());
  const { url } = await replica(slack.env);
  const env = { ...slack.env, PATH: process.env.PATH, READGATE_URL: url, READGATE_HOST_KEY: HOST_KEY };
  const python = (...args) => promisify(execFile)("python3", ["-B", ...args], { cwd: "examples/python", env });

  await python("-c", CONVERSATION, slack.links.public, slack.links.private);
  expect(slack.posts.map(({ shown }) => shown)).toEqual([
    "1 messages. No secret",
    "Shared by Dana\n\n3 messages. Bluebird",
    "3 messages. No secret",
    "1 messages. No secret",
  ]);
  expect(slack.privatePosts).toMatchObject([{ user: "U0DANA", shown: "3 messages. Bluebird" }]);

  expect((await python("host.py", "U0SAM", "D0SAM", slack.links.public)).stdout).toBe("origin\n");
  expect(slack.posts.at(-1).shown).toContain("Do we ship");
});
