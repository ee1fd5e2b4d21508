import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { readEnvFile } from "../../src/cli/env-file.js";

const folder = mkdtempSync(join(tmpdir(), "readgate-env-"));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content) {
  writeFileSync(join(folder, "readgate.env"), content);
  return readEnvFile(join(folder, "readgate.env"));
}

const LINES = ["SLACK_BOT_TOKEN=abc", "READGATE_STORE=C:\\Zoë\\new.db"];
const utf16 = Buffer.from(`\ufeff${LINES.join("\r\n")}`, "utf16le");

test.each([
  ["a line of spaces", LINES.join("\n  \t\n")],
  ["an indented comment", LINES.join("\n   # READGATE_STORE: where it's kept\n")],
  ["indented lines and spaces around the sign", LINES.map((line) => `  ${line.replace("=", " = ")} `).join("\n")],
  [
    "export, quotes and a comment at the end",
    LINES.map((line) => `export ${line.replace("=", "='")}' # ours`).join("\n"),
  ],
  ["a title", ["My settings", ...LINES].join("\n")],
  ["carriage returns alone", LINES.join("\r")],
  ["UTF-16", utf16],
  ["big-endian UTF-16", Buffer.from(utf16).swap16()],
])("an env file with %s is read whole", (_case, content) => {
  expect(read(content)).toEqual({ SLACK_BOT_TOKEN: "abc", READGATE_STORE: "C:\\Zoë\\new.db" });
});

test.each([
  "set READGATE_SECRET=hidden",
  '$env:READGATE_SECRET = "hidden"',
  '"READGATE_SECRET": "hidden",',
  "READGATE_SECRET hidden",
  "readgate_secret=hidden",
  "READGATE_SECRET=“hidden”",
])("the line %s is an error that names it, and not its value", (line) => {
  expect(() => read(`${LINES[0]}\n${line}`)).toThrow(/^(?!.*hidden).*line 2 of .* Write it as READGATE_SECRET=value/);
});

test("another program's variables may share the file", () => {
  expect(read("MY_SLACK_TOKEN=a\nbot_slack_name=b\nNOTE=see READGATE_STORE above")).toEqual({
    MY_SLACK_TOKEN: "a",
    bot_slack_name: "b",
    NOTE: "see READGATE_STORE above",
  });
});

test.each([
  ["UTF-16 with no byte order mark", utf16.subarray(2)],
  ["rich text", `{\\rtf1\\ansi ${LINES[0]}}`],
])("an env file in %s says how to save it", (_case, content) => {
  expect(() => read(content)).toThrow("Save it as text in UTF-8");
});
