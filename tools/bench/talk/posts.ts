import type { Random } from "./random.js";
import { capitalised, NOUNS, paste, prose, words } from "./words.js";

type Fields = Record<string, unknown>;

export interface Post {
  /** The message in Slack's own fields. */
  seed: Fields & { text: string };
  /** The author's words, without mentions, links and pastes. A whole answer holds them. */
  said: string;
}

const EMOJI = [
  "+1",
  "eyes",
  "white_check_mark",
  "tada",
  "pray",
  "joy",
  "heart",
  "raised_hands",
  "thinking_face",
  "100",
];
const SITES = ["docs.example.com", "blog.example.org", "news.example.net", "wiki.example.com"];

const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function article(random: Random): Fields & { from_url: string } {
  const site = random.zipf(SITES);
  const url = `https://${site}/${random.pick(NOUNS)}/${words(random, random.between(1, 4)).replace(/\W+/g, "-")}`;
  const title = capitalised(words(random, random.between(4, 10)));
  return {
    id: 1,
    from_url: url,
    original_url: url,
    service_name: site,
    service_icon: `https://${site}/favicon.ico`,
    title,
    title_link: url,
    text: prose(random, random.size(28, 0.4, 80)),
    fallback: `${site}: ${title}`,
    ...(random.chance(0.5) && { image_url: `https://${site}/${random.characters(12)}.png` }),
  };
}

/** A code host's app previews a pull request with its whole description. */
function pullRequest(random: Random): Fields & { app_unfurl_url: string } {
  const repository = `acme/${random.zipf(NOUNS)}`;
  const number = random.between(100, 9000);
  const url = `https://github.com/${repository}/pull/${number}`;
  const title = `#${number} ${capitalised(words(random, random.between(4, 9)))}`;
  const section = (heading: string): string => `*${heading}*\n\n${prose(random, random.size(35, 1, 700))}`;
  return {
    id: 1,
    color: "36a64f",
    is_app_unfurl: true,
    app_unfurl_url: url,
    bot_id: "B0GITHUB",
    title,
    title_link: url,
    text: escaped([section("What & why"), section("Testing")].join("\n\n")),
    fields: [{ title: "Labels", value: random.pick(NOUNS), short: true }],
    footer: `<https://github.com/${repository}|${repository}>`,
    fallback: title,
  };
}

function reactions(random: Random, people: readonly string[]): Fields[] {
  const names = new Set(Array.from({ length: random.size(1, 0.5, 5) }, () => random.zipf(EMOJI)));
  return [...names].map((name) => {
    const users = [...new Set(Array.from({ length: random.size(1.3, 0.7, 12) }, () => random.pick(people)))];
    return { name, users, count: users.length };
  });
}

/** As Slack's own apps post it: the text comes a second time, as a rich text block. */
export function chatPost(random: Random, user: string, people: readonly string[]): Post {
  const paragraphs = random.chance(0.05) ? random.between(2, 3) : 1;
  const said = Array.from({ length: paragraphs }, () => prose(random, random.size(7, 0.8, 150))).join("\n\n");
  const mention = random.chance(0.12) ? random.pick(people) : undefined;
  const page = random.chance(0.09) ? (random.chance(0.3) ? pullRequest(random) : article(random)) : undefined;
  const url = page && String(page.title_link);
  const pasted = random.chance(0.02) ? paste(random, random.size(6, 1.1, 120)) : undefined;

  const leaves = [
    ...(mention ? [{ type: "user", user_id: mention }] : []),
    { type: "text", text: `${mention ? " " : ""}${said}${url ? " " : ""}${pasted && !url ? "\n" : ""}` },
    ...(url ? [{ type: "link", url }] : []),
  ];
  const elements = [
    { type: "rich_text_section", elements: leaves },
    ...(pasted ? [{ type: "rich_text_preformatted", elements: [{ type: "text", text: pasted }] }] : []),
  ];
  const line = [mention && `<@${mention}>`, escaped(said), url && `<${url}>`].filter(Boolean).join(" ");
  const seed = {
    user,
    text: pasted ? `${line}\n\`\`\`${escaped(pasted)}\`\`\`` : line,
    client_msg_id: [8, 4, 4, 4, 12].map((length) => random.characters(length)).join("-"),
    blocks: [{ type: "rich_text", block_id: random.characters(5), elements }],
    ...(page && random.chance(0.8) && { attachments: [page] }),
    ...(random.chance(0.2) && { reactions: reactions(random, people) }),
  };
  return { seed, said };
}
