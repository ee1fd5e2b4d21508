// Credentials that can be told by their own form.
// Every pattern starts with a literal, and a failed match reads a bounded stretch or one word, so the time is linear.

export interface Secret {
  kind: string;
  /** A group named `lead` stays in the text, and the rest of the match is the secret. */
  pattern: RegExp;
  /** For a form that ordinary text has too. A group named `before`, in a lookbehind, is put in front of `lead`. */
  isReal?: (secret: string, lead: string) => boolean;
}

/** Its lines may be quoted, indented, or joined by a written `\n`. A paste may stop before the closing line. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----)[\s\S]){32,16000}-----END [A-Z0-9 ]{1,48}-----|(?:(?:[\s>]|\\[rn]){0,16}(?:[A-Za-z0-9+/=]{16,8000}(?![\w+/=-]|\.\w)|(?:Proc-Type|DEK-Info|Version|Comment): .{1,80})){1,400})/g;

/** The prefixes of other services' keys: SendGrid, PyPI, Docker, Vault, Shopify and so on. */
const PREFIXED_KEY =
  /(?:SG\.[\w-]{16,32}\.|pypi-Ag|dckr_pat_|hv[sbr]\.|shp(?:at|ca|pa|ss)_|do[opr]_v1_|dp\.(?:pt|st)\.(?:\w{2,35}\.)?|lin_api_|glsa_|sntry[su]_|ATATT3|PMAK-|NRAK-|AGE-SECRET-KEY-1|tskey-|sbp_|gsk_|xai-|pplx-|\.atlasv1\.)[\w=+-]{24,2000}/g;

export const KNOWN_FORMS: readonly Secret[] = [
  { kind: "private key", pattern: PRIVATE_KEY },
  { kind: "readgate key", pattern: /(?<![A-Za-z0-9])rg[a-z]_[\w-]{40,255}/g },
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
    kind: "key",
    pattern: PREFIXED_KEY,
    isReal: (secret) => /\d/.test(secret.slice(-24)) && !/(?:[-_][a-z]+){3}/.test(secret),
  },
  { kind: "Telegram token", pattern: /(?<lead>:)AA(?<=\d{8}:AA)[\w-]{32,34}/g },
];
