import * as z from "zod";
import { slackManifest } from "../src/admin/manifest.js";
import { SLACK_SCOPE_NEEDS } from "../src/app/slack-scope-needs.js";
import { toolsFor } from "../src/catalog/all-tools.js";
import { listed } from "../src/catalog/listing.js";
import { RulesDocument } from "../src/domain/rules-schema.js";
import { commandReference } from "./command-reference.js";
import { marketplace, plugin, registryEntry } from "./packaging.js";
import { ruleReference } from "./rule-reference.js";
import { toolReference } from "./tool-reference.js";
import { typeReference } from "./type-reference.js";

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** Every file that is made from the source, by its path. A test fails when one is stale. */
export const GENERATED: Record<string, string> = {
  "manifest.json": json(slackManifest(SLACK_SCOPE_NEEDS)),
  "skills/slack/TOOLS.json": json({ tools: toolsFor("agent").map(listed) }),
  "rules.schema.json": json({ title: "readgate rules", ...z.toJSONSchema(RulesDocument, { io: "input" }) }),
  ".claude-plugin/plugin.json": json(plugin),
  ".claude-plugin/marketplace.json": json(marketplace),
  "server.json": json(registryEntry),
  "docs/tools.md": toolReference(),
  "docs/decisions.md": ruleReference(),
  "docs/commands.md": await commandReference(),
  "docs/types.md": typeReference(),
};
