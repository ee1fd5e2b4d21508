import { agentTool, ok, saySearch } from "../../api.js";
import { extend, MESSAGE_SCOPES } from "../../scopes.js";
import { Cursors } from "../common/paging.js";
import { WideRead } from "../common/wide.js";
import { resolvePeople } from "./criteria.js";
import { parseQuery, withChannelIds } from "./query.js";
import { Position, searchPage } from "./search.js";

export const slackSearch = agentTool({
  name: "slack_search",
  description:
    'Find messages and replies, with links. query: a few distinctive words or "phrases", all of which must match, else the nearest come; OR separates alternatives. Omit channels to search widely. author, mentions: me, an id or a name. sort oldest: when it first came up. count_by: counts, not hits, as for who knows most. files: those with files. These need no query.',
  scopes: extend(MESSAGE_SCOPES, { optional: ["search:read.public"] }),
  takes: {
    query: "optional",
    channels: "optional",
    author: "optional",
    mentions: "optional",
    oldest: "optional",
    latest: "optional",
    sort: "optional",
    count_by: "optional",
    files: "optional",
    threads: "optional",
    include_private: "optional",
    limit: 20,
    cursor: "optional",
  },
  async run(args, slack) {
    const { query = "", author, mentions, files, count_by: countBy } = args;
    const bounds = slack.checkBounds(args);
    if (!bounds.ok) return bounds;
    const parsed = parseQuery(slack, query);
    if (!parsed.ok) return parsed;
    const words = parsed.value.flat();
    if (words.length === 0 && !author && !mentions && !files && !countBy) return slack.fail("nothingToFind");
    const named = slack.namedChannels();
    if (!named.ok) return named;
    // Without words no match is better than another, and a count wants them all.
    const sort = args.sort === "oldest" || (words.length > 0 && !countBy) ? (args.sort ?? "best") : "newest";
    const flags = [!files, args.threads === false, !args.include_private];
    const cursors = new Cursors(slack, Position, "search", query, named.value, author, mentions, sort, countBy, flags);
    const saved = cursors.read(args.cursor);
    if (!saved.ok) return saved;

    const people = await resolvePeople(slack, args);
    if (!people.ok) return people;
    if ("header" in people.value) return ok(people.value);
    const read = await WideRead.begin(slack, args, saved.value?.[0], words);
    if (!read.ok) return read;
    const { alternatives, isWhole } = await withChannelIds(slack, parsed.value);
    const criteria = { ...people.value, alternatives, files };
    const search = { read: read.value, criteria, sort, countBy, limit: args.limit, done: new Set(saved.value?.[4]) };
    const page = await searchPage(search, cursors, saved.value);
    if (!page.ok || isWhole) return page;
    return ok({ ...page.value, notes: [saySearch.namesNotLookedUp, ...(page.value.notes ?? [])] });
  },
});
