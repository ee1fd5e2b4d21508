// Best effort: credentials that have a known form, or that stand after a name such as `password=`. None in prose is found.
// Every pattern starts with a literal, and a failed match reads a bounded stretch or one word, so the time is linear.

interface Secret {
  kind: string;
  /** A group named `lead` stays in the text. The rest of the match is the secret. */
  pattern: RegExp;
  /** For a form that ordinary text has too. */
  isReal?: (secret: string, lead: string) => boolean;
}

/** Its lines may be quoted, indented, or joined by a written `\n`. A paste may stop before the closing line. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----)[\s\S]){32,16000}-----END [A-Z0-9 ]{1,48}-----|(?:(?:[\s>]|\\[rn]){0,16}(?:[A-Za-z0-9+/=]{16,8000}(?![\w+/=-]|\.\w)|(?:Proc-Type|DEK-Info|Version|Comment): .{1,80})){1,400})/g;

const NAME =
  "(?:secret|token|passw(?:or)?d|passphrase|(?:api|access|account|private|secret|signing)[ _-]?key|key_base)";
const GAP = String.raw`[ \t\u00a0]{0,32}`;
/** After a colon, a value may stand alone on the next line. The next key of a settings file is no value. */
const NEXT_LINE = String.raw`(?<!=${GAP})\r?\n${GAP}(?=[^\s=]{8,200}(?<!:)${GAP}(?![^\r\n]))`;
/** A label may be quoted, or in bold, italics or code, with its colon or without. */
const IS = String.raw`(?:\\?["']|[*_\x60]{1,2})?${GAP}(?:=>|:=|[=:])(?:[*_\x60]{1,2}(?=\s))?${GAP}(?:${NEXT_LINE})?`;
const PLACEHOLDER =
  /^[<{[%*…]|^\$(?:[{($]|[^$!@#]*$)|^\/\^|(?:^|[_-])your[_-]|^my[_-]|x{5}|\*{3}|\.{3}|changeme|example|redacted|placeholder/i;
/** A variable, a path, a URL or a type: it says where a secret is kept, and is not the secret. */
const REFERENCE =
  /^[A-Za-z_]\w{0,24}(?:\??\.[A-Za-z_]\w{0,32})+(?:$|[[!])|^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$|^[~.]*\/[a-z0-9_./-]+$|^\w+:\/\/|^Uint8Array/;

const hasLettersAndDigits = (text: string): boolean => /\d/.test(text) && /[a-z]/i.test(text);

/** A plain word counts only where nothing but a value can stand: after `SECRET=`, or in quotes as a password. */
function isAssigned(secret: string, lead: string): boolean {
  // People end a password with a year, and hardly ever a variable's name.
  const isDated = /^pass/i.test(lead) && /^[\w.]+\d{4}!?$/.test(secret);
  if (PLACEHOLDER.test(secret) || (REFERENCE.test(secret) && !isDated)) return false;
  return hasLettersAndDigits(secret) || /^[A-Z_]+=["']?$/.test(lead) || /^pass.*["']$/i.test(lead);
}

const SECRETS: readonly Secret[] = [
  { kind: "private key", pattern: PRIVATE_KEY },
  { kind: "Slack token", pattern: /(?:xoxe\.)?(?:xox[a-z]|xapp|xwfp)-\d[\w%+/=-]{16,2000}/g },
  {
    kind: "webhook",
    pattern:
      /(?<lead>hooks\.slack(?:-gov)?\.com\/(?:services|workflows|triggers)\/|discord(?:app)?\.com\/api\/webhooks\/|webhook\.office\.com\/webhookb2\/)[\w/@-]{24,400}/g,
  },
  { kind: "GitHub token", pattern: /gh[pousr]_[A-Za-z0-9]{30,255}|github_pat_\w{40,255}/g },
  { kind: "GitLab token", pattern: /gl(?:pat|rt|dt|ptt)-[\w-]{20,255}(?:\.\w{2}\.\w{9})?/g },
  { kind: "AWS key", pattern: /(?<![A-Z0-9])A[KS]IA[A-Z0-9]{16}(?![A-Z0-9])/g },
  { kind: "Google key", pattern: /AIza[\w-]{35}|GOCSPX-[\w-]{24,64}|ya29\.[\w.-]{30,2000}/g },
  { kind: "Stripe key", pattern: /(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{20,255}/g },
  { kind: "Anthropic key", pattern: /sk-ant-[\w-]{24,255}/g },
  { kind: "OpenAI key", pattern: /(?<![A-Za-z0-9])sk-(?:(?:proj|svcacct|admin)-[\w-]{32,255}|[A-Za-z0-9]{32,255})/g },
  { kind: "npm token", pattern: /npm_[A-Za-z0-9]{36,255}/g },
  { kind: "Hugging Face token", pattern: /(?<![A-Za-z0-9])hf_[A-Za-z0-9]{30,255}/g },
  { kind: "JWT", pattern: /(?<![A-Za-z0-9])eyJ[A-Za-z0-9]{8,2000}\.[\w-]{8,16000}\.[\w-]{8,2000}/g },
  {
    kind: "password",
    pattern: /(?<lead>:\/\/[^\s:/@[\]]{0,128}:)[^\s/[\]]{1,256}(?=@[\w[])/g,
    isReal: (secret) => !PLACEHOLDER.test(secret) && !/^pass(?:word)?$/i.test(secret),
  },
  {
    kind: "token",
    pattern: /(?<lead>bearer[ \t]{1,3}|authorization["']?:[ "']{0,3}(?:basic|token) )[\w.~+/-]{15,4000}[\w=]=?/gi,
    isReal: (secret, lead) => !PLACEHOLDER.test(secret) && (hasLettersAndDigits(secret) || /basic $/i.test(lead)),
  },
  {
    kind: "secret",
    pattern: new RegExp(String.raw`(?<lead>${NAME}${IS}\\?["'\`])[^\s"'\`]{7,2000}[^\s"'\`\\]`, "gi"),
    isReal: isAssigned,
  },
  {
    kind: "secret",
    // Without quotes it ends at the next parameter, and before closing punctuation. A call is left alone.
    pattern: new RegExp(
      String.raw`(?<lead>${NAME}${IS})(?![\w.]{1,64}\()(?:(?![&;,]\w{1,32}=)[^\s"'\`<>|]){8,2000}(?<![.,;:)}\]])`,
      "gi",
    ),
    isReal: isAssigned,
  },
];

const MARK = /\[masked: /g;

/** A value that is no secret can hold one, as in `token: https://host/?token=…`. The bound keeps the time linear. */
const MAX_NESTING = 2;

function maskKind(text: string, secret: Secret, depth: number): string {
  return text.replace(secret.pattern, (match: string, group: unknown) => {
    // Without a group, the second argument is the match's offset.
    const lead = typeof group === "string" ? group : "";
    const value = match.slice(lead.length);
    if (secret.isReal?.(value, lead) !== false) return `${lead}[masked: ${secret.kind}]`;
    return depth < MAX_NESTING ? lead + maskKind(value, secret, depth + 1) : match;
  });
}

/** `text` with each credential replaced by `[masked: kind]`. */
export const maskSecrets = (text: string): string =>
  SECRETS.reduce((masked, secret) => maskKind(masked, secret, 0), text);

/** The masks in cleaned text. Cleaning breaks any that a person typed, so these are ours. */
export const countMasks = (cleaned: string): number => cleaned.match(MARK)?.length ?? 0;
