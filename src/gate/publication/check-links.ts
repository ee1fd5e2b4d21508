import { sha256 } from "../../domain/hash.js";
import { objectionTo, refusalFor } from "../../policy/decide.js";
import type { Call } from "../runs/call.js";
import { permalinksRead } from "./permalinks.js";
import { type CheckedLinks, checkLinks } from "./urls.js";

export interface CheckedPiece extends CheckedLinks {
  /** Differs whenever the store holds something that an earlier publication check did not judge. */
  taskState: string;
}

/** Makes the links of an answer inert, unless the task knows them. It makes no Slack call. */
export async function checkAnswerLinks({ run, context, ledger, rules }: Call, text: string): Promise<CheckedLinks> {
  const { store, workspace } = context;
  const links = await checkLinks(text, {
    knownAmong: (hashes) => store.knownUrls(run, hashes),
    readAmong: (urls) => permalinksRead(urls, run.origin, workspace, () => store.receipts(run)),
    trustedLinks: rules.trusted_links,
  });
  ledger.count({ unknownLinks: links.unknownLinks.length });
  return links;
}

/** Checks the links of a streamed answer so far. This check allows nothing, so it is audited only if it finds an unknown link. */
export async function checkPiece(call: Call, text: string): Promise<CheckedPiece> {
  const { run, state, context, ledger } = call;
  const { store } = context;
  const [links, ...seen] = await Promise.all([
    checkAnswerLinks(call, text),
    store.markers(run),
    store.receiptCount(run),
  ]);
  if (links.unknownLinks.length > 0) ledger.audit(undefined, refusalFor({ hasUnknownLink: true }));
  return { ...links, taskState: sha256(JSON.stringify([seen, state.rulesVersion, objectionTo({ switches: state })])) };
}
