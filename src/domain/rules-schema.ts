import * as z from "zod";
import { DEFAULT_RULES, foldName, isGroupId, type ManagerRules } from "./rules.js";

export const MAX_ENTRIES = 2_000;
/** Each group costs a Slack call every five minutes. */
const MAX_GROUPS = 50;
const MAX_LINK_LENGTH = 500;

const Requester = z
  .string()
  .regex(/^[UWS][A-Z0-9]{1,31}$/, "expected a user id such as U0123ABCD, or a user group id such as S0123ABCD");

const Channel = z
  .string()
  .regex(
    /^(?:[CGD][A-Z0-9]{1,31}|#[\p{L}\p{M}\p{N}_・-]{1,80}\*?|#\*)$/u,
    "expected an id such as C0123ABCD, a #name of at most 80 characters, or a #prefix-* with its one * at the end",
  )
  .overwrite((entry) => (entry.startsWith("#") ? foldName(entry) : entry));

const TrustedLink = z
  .string()
  .max(MAX_LINK_LENGTH, { error: `expected at most ${MAX_LINK_LENGTH} characters`, abort: true })
  .regex(
    /^(?:https?:\/\/)?[a-zA-Z0-9.-]+(?::\d{1,5})?(?:[/?#][\w.~%/?#&=+:@-]*)?$/,
    "expected a host such as docs.example.com or a URL prefix such as https://example.com/wiki/, in ASCII and with no *",
  );

const list = (entry: z.ZodString) => z.array(entry).max(MAX_ENTRIES, `expected at most ${MAX_ENTRIES} entries`);

/** The rules document. A field that is left out takes its default. */
export const RulesDocument = z
  .strictObject({
    $schema: z.string().optional().describe("For editors. readgate ignores it."),
    requesters: list(Requester)
      .refine((ids) => ids.filter(isGroupId).length <= MAX_GROUPS, `expected at most ${MAX_GROUPS} user groups`)
      .default([])
      .describe("If any: only these people, and members of these user groups, may ask."),
    deny: list(Channel)
      .default([])
      .describe("Conversations that no tool reads, lists, searches or names: ids, #name or #prefix-*."),
    confine: list(Channel)
      .default([])
      .describe("Public channels that are treated as private: ids, #name or #prefix-*."),
    private_sources: z
      .boolean()
      .default(DEFAULT_RULES.private_sources)
      .describe("False refuses private sources other than the origin."),
    files: z.boolean().default(DEFAULT_RULES.files).describe("False refuses the contents of files."),
    count_guests: z
      .boolean()
      .default(DEFAULT_RULES.count_guests)
      .describe("A destination that holds a guest accepts only sources that the guest is in."),
    same_audience: z
      .boolean()
      .default(DEFAULT_RULES.same_audience)
      .describe("A private source may go to an unshared, non-public destination whose every person is in the source."),
    sharing: z
      .boolean()
      .default(DEFAULT_RULES.sharing)
      .describe("A person who was given a private answer may post it where they asked."),
    mask_secrets: z
      .boolean()
      .default(DEFAULT_RULES.mask_secrets)
      .describe("Credentials in Slack text and files become [masked: kind]."),
    trusted_links: list(TrustedLink).default([]).describe("Hosts, or URL prefixes, that are never unknown links."),
  })
  .transform(({ $schema: _schema, ...rules }): ManagerRules => rules);
