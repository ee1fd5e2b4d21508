// Slack's markup for people, channels and broadcasts, turned into text that notifies nobody.

/** Names by id, without the `@` or `#`. It holds only names that the audience may know. */
export type Names = ReadonlyMap<string, string>;

/** `<@U1>`, `<#C1>`, `<!channel>`, `<!subteam^S1>` or `<!date^…>`, with or without a `|label`. */
export const MENTION =
  /<([@#][A-Z][A-Z\d]+|!(?:channel|here|everyone|group|subteam\^\w+|date\^[^<>|\n]+))(?:\|([^<>\n]*))?>/g;

/** The users and conversations that a text mentions by id, each once. */
export function mentionedIds(text: string): { users: string[]; channels: string[] } {
  const mentioned = [...new Set(Array.from(text.matchAll(MENTION), ([, target = ""]) => target))];
  const after = (sign: string): string[] => mentioned.filter((id) => id.startsWith(sign)).map((id) => id.slice(1));
  return { users: after("@"), channels: after("#") };
}

/** Puts a zero-width space into `@channel` and its like, in case Slack is asked to look for names in the text. */
export const withoutBroadcasts = (text: string): string =>
  text.replace(/@(?=(?:channel|here|everyone)(?![\w.-]\w))/gi, "@\u200b");

/** A mention as plain text: the name if there is one, else the model's own label, else the id. */
export function mentionText(target: string, label: string | undefined, names: Names): string {
  if (target.startsWith("!date")) return label ?? target;
  const id = target.replace(/^(?:!subteam\^|.)/, "");
  return (target.startsWith("#") ? "#" : "@") + (names.get(id) ?? (label?.replace(/^[@#]/, "") || id));
}

/** For Markdown that Slack will read by itself, as in a stream: mentions become plain text, and no new one can form. */
export const withoutMentions = (text: string): string =>
  withoutBroadcasts(
    text.replace(MENTION, (_, target: string, label?: string) => mentionText(target, label, new Map())),
  ).replace(/<(?=[@#][a-z]|!(?:channel|here|everyone|group|subteam))/gi, "<\u200b");
