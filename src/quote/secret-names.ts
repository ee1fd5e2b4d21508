// Credentials that can be told by where they stand: after a name, in an address, in a header or in a command.
// As with the known forms, a failed match reads a bounded stretch, so the time is linear.
import type { Secret } from "./secret-forms.js";

const raw = String.raw;

const PASSWORD_WORDS = "pass(?:w(?:or)?d|phrase|code)?|pwd?|psw";
/** A name with one of these may as well hold a setting, so its value has to look random. */
const DOUBTFUL_WORDS =
  "key(?:[_-]?data)?|auth|cred(?:ential)?s?|salt|pepper|sig(?:nature)?|pat|cookie|sess(?:ion)?(?:[_-]?id)?";
/** Any other ending makes the name one of something about a secret, as in `token_type` or `SECRET_NAME`. */
const ENDINGS = raw`(?:[_.-]?(?:v?\d{1,4}|base(?:64)?|b64|hex|value|str(?:ing)?|plain|hash|prod(?:uction)?|stag(?:e|ing)|dev|test|qa|live|old|new|primary|secondary|backup|admin|ro|rw|confirm(?:ation)?)){0,3}`;
const KEYWORD = `(?:secret|token|${PASSWORD_WORDS}|${DOUBTFUL_WORDS})`;
/** People write some names as two words. */
const WORD_BEFORE = "(?:(?:api|access|account|secret|private|signing|encryption|licen[cs]e|master|page) (?=key|token))";
/** The search is for the keyword, which is rare. The start of the name is then read backwards from it. An ARN is no name. */
const NAME = raw`(?<ending>${KEYWORD}${ENDINGS})(?=_{0,2}[^\w.-])(?<!\d{12}:secret)(?<=(?<before>${WORD_BEFORE}?[\w.-]{0,40})\k<ending>)`;

const GAP = raw`[ \t\u00a0]{0,32}`;
/** After a colon, a value may stand alone on the next line. The next key of a settings file is no value. */
const NEXT_LINE = raw`(?<!=${GAP})(?:[|>]-?)?\r?\n${GAP}(?=[^\s=]{8,200}(?<!:)${GAP}(?![^\r\n]))`;
/** A label may be quoted, or in bold, italics or code, with its colon or without. */
const IS = raw`(?:\\?["']\]?|[*_\x60]{1,2})?${GAP}(?:=>|[:?]=|[=:：])(?:[*_\x60]{1,2}(?=\s))?${GAP}(?:${NEXT_LINE})?`;
/** The other ways in which a value follows its name. */
const FOLLOWS = [
  // A flag, a Dockerfile's ENV, a `set` command and a .netrc file.
  raw`(?<=(?:(?<![\w-])--?|\b(?:env|set|setx|setenv) |\blogin \S{1,64}\s{1,16})[\w.:/-]{2,60}) {1,8}(?!-)`,
  // An XML element, an XML attribute, a Kubernetes variable and a JSON pair.
  raw`(?<=<[\w.:-]{2,60})>`,
  raw`["']?,?\s{1,40}["']?value["']?[:=] ?`,
  // A call such as define("DB_PASSWORD", "…").
  raw`(?<=\(["'][\w.-]{2,60})["'], ?(?=["'])`,
  // The next cell of a table.
  raw` \| (?=\S{8,200} \|)`,
].join("|");
const LEAD = raw`${NAME}(?:${IS}|${FOLLOWS})(?:\\?(?<quote>["'\x60]))?`;
/** A value in quotes may hold spaces, if its closing quote is on the same line. */
const QUOTED = raw`(?<=["'\x60])(?:(?:(?!\k<quote>)[^\n]){3,200}?(?!\k<quote>)[^\s\\](?=\\?\k<quote>)|[^\s"'\x60]{7,2000}[^\s"'\x60\\])`;
/** Any other ends at the next parameter, and before closing punctuation. A call is no value. */
const UNQUOTED = raw`(?<!["'\x60])(?![\w.]{1,64}\((?:[\w.]{0,64}[),("']|\s))(?:(?![&;,][\w-]{1,32}(?: \w{1,16}){0,2}=)[^\s"'\x60<>|]){4,2000}(?<![.,;:)}\]\\])`;

const PLACEHOLDER =
  /^[<{[%*…•]|^#\{|^\$(?:[{($]|[^$!@#]*$)|^\/\^|(?:^|[_-])(?:your|insert|replace)[_-]|^(?:my|your)(?:[_-]|pass|secret|token)|[_-]here$|x{5}|^x+$|\*{3}|\.{3}|change_?me|example|redacted|placeholder/i;
/** A variable, a path, a URL or a type: it says where a secret is kept, and is not the secret. */
const REFERENCE =
  /^[A-Za-z_]\w{0,24}(?:\??\.[A-Za-z_]\w{0,32})+(?:$|[[!])|^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$|^[~.]*\/[a-z0-9_./-]+$|^\/(?:Users|home)\/|^[A-Z]:\\|^[\w+]+:\/\/|^(?:arn|vault|ssm|secretref):|^projects\/|^Uint8Array|\.(?:pem|key|json|txt|p12|ya?ml)$/;
const SETTING =
  /^(?:true|false|null|none|nil|undefined|empty|unset|required|optional|enabled|disabled|string|hidden|masked|filtered|prompt|stdin|todo|password|pass|secret|token)$/i;
const TIME = /^\d{4}-\d\d-\d\d/;

/** These tokens say where a listing stopped, or stand for something else that is no credential. */
const OTHER_TOKEN =
  /(?:page|paging|pagination|starting|next|prev|previous|continuation|continue|cursor|sync|resume|delta|scroll|forward|backward|idempotency|request|change|cancell?ation|design|unexpected|max|[be]os|pad)[ _.-]?token/i;
const SECRET_KEY =
  /(?:api|access|account|private|priv|secret|signing|sign|encryption|encrypt|enc|crypto|auth|master|licen[cs]e|app|application|client|shared|subscription|service|admin|session|hmac|aes|jwt|webhook|deploy|write|unseal|functions)[ _.-]?key/i;
const OTHER_KEY =
  /(?:public|pub|publishable|site|cache|partition|sort|primary|foreign|row|hash|range|shard|idempotency|dedup|object|s3|routing|project|issue|lock|gpg|kms|host|translation|flag)[_.-]?key/i;
const PASSWORD = new RegExp(
  raw`(?<!by|com|sur|tres|over|under|multi|first|second|render)(?:${PASSWORD_WORDS})${ENDINGS}$`,
  "i",
);

const hasLettersAndDigits = (text: string): boolean => /\d/.test(text) && /[a-z]/i.test(text);

/** Long, and switching often between digits, capitals and small letters, as words and dates do not. */
const looksRandom = (text: string): boolean =>
  text.length >= 16 &&
  (text.match(/\d[a-z]|[a-z]\d/gi)?.length ?? 0) + (text.match(/[a-z][A-Z]/g)?.length ?? 0) / 2 >= 4;

const isLiteral = (value: string): boolean => !PLACEHOLDER.test(value) && !SETTING.test(value);

/** What a name is for. A doubtful one, such as `MAPS_KEY`, may be for a secret or for a setting. */
function purposeOf(name: string): "password" | "secret" | "doubtful" | "other" {
  if (PASSWORD.test(name)) return "password";
  if (OTHER_TOKEN.test(name) || OTHER_KEY.test(name)) return "other";
  if (/secret|token/i.test(name) || SECRET_KEY.test(name)) return "secret";
  return /[a-z\d][_.-]?key|(?:^|[_.-])(?:sig|pat)|auth|cred|salt|pepper|cookie|sess/i.test(name) ? "doubtful" : "other";
}

function isAssigned(value: string, lead: string): boolean {
  const [, name = "", between = ""] = /^((?:[\w.-]| (?=key|token))*)(.*)$/is.exec(lead) ?? [];
  // Test runners print "PASS:" before the name of a test.
  const purpose = lead.startsWith("PASS:") ? "other" : purposeOf(name.replace(/_+$/, ""));
  // People end a password with a year, and hardly ever a variable's name.
  const isDated = purpose === "password" && /^[\w.]+\d{4}!?$/.test(value);
  if (purpose === "other" || !isLiteral(value) || TIME.test(value) || (REFERENCE.test(value) && !isDated)) return false;
  if (purpose === "doubtful") return looksRandom(value);
  const isVariable = /^[A-Z\d_]+$/.test(name) && /^=["']?$/.test(between);
  if (purpose === "secret") {
    return (
      /^\S{8,}$/.test(value) && (isVariable || hasLettersAndDigits(value) || (value.length >= 32 && looksRandom(value)))
    );
  }
  // A plain word counts only where nothing but a value can stand. In code, `password=password` names a variable.
  if (value.includes(" ")) return isVariable || !/pass|must|enter|required|invalid|\.$/i.test(value);
  if (isVariable || /["'>]$/.test(between)) return true;
  const isInSettings = between === "=" && /^[A-Z]|^-|\./.test(name);
  if (isInSettings) return !/pass|pwd/i.test(value) || /\d/.test(value);
  return value.length >= 6 && (/\d/.test(value) || /\w[!@#$%^&*]+\w|(?:[a-z]{3,}-){3}/.test(value));
}

const ARGUMENT = raw`(?:(?<=")[^"\n]{3,256}|(?<=')[^'\n]{3,256}|[^\s"'\x60-][^\s"'\x60]{2,256})`;
/** The rest of a command, which a backslash may continue on the next line. */
const LATER = raw`(?:[^\n|;]|(?<=\\)\n){0,200}?\s`;
/** Flags that take a password in these programs, and mean something else in others. */
const PASSWORD_FLAGS = [
  raw`(?:mysql|mariadb)\w{0,8}(?= )${LATER}-p`,
  raw`(?:sshpass|(?:docker|podman|az|oc|cf|registry) login|mongo(?:sh|dump|restore|export|import)?|cqlsh)(?= )${LATER}-p ?`,
  raw`redis-cli${LATER}-a `,
  raw`(?:sqlcmd|mosquitto_[ps]ub|ipmitool|zip)(?= )${LATER}-P ?`,
  raw`ldap(?:search|add|modify|delete|whoami)${LATER}-w ?`,
  raw`(?:curl|http)(?= )${LATER}(?:-[uUa] ?|--(?:proxy-)?user[ =]|--auth[ =])["']?[^\s:"']{0,128}:`,
  raw`-pass(?:in|out|word)? pass:`,
  "requirepass ",
].join("|");

export const NAMED_SECRETS: readonly Secret[] = [
  {
    kind: "password",
    pattern: /(?<lead>:\/\/[^\s:/[\]]{0,128}:)[^\s/[\]]{1,256}(?=@[\w[])/g,
    isReal: isLiteral,
  },
  // The addresses of Go's MySQL driver and of Oracle, and one with a key in place of a user's name.
  { kind: "password", pattern: /(?<lead>:)[^\s:/]{3,128}(?=@(?:tcp|unix)\()/g, isReal: isLiteral },
  {
    kind: "password",
    pattern: /(?<lead>(?:sqlplus |jdbc:oracle:thin:)\w{1,64}\/)[^\s@]{3,128}(?=@)/g,
    isReal: isLiteral,
  },
  { kind: "token", pattern: /(?<lead>:\/\/)[\w-]{20,256}(?=:?@\w)/g, isReal: looksRandom },
  {
    kind: "token",
    pattern:
      /(?<lead>bearer[ \t]{1,3}|authorization["']?\]? ?[:=][ "']{0,3}(?:[\w-]{2,16} )?)[\w.~+/:-]{11,4000}[\w=]=?/gi,
    isReal: (value, lead) =>
      isLiteral(value) && (/basic $/i.test(lead) || /^(?!AWS4-)(?=.*\d)(?=.*[a-z]).{16}/i.test(value)),
  },
  {
    kind: "password",
    pattern: new RegExp(`(?<lead>(?:${PASSWORD_FLAGS})["']?)${ARGUMENT}`, "g"),
    isReal: isLiteral,
  },
  {
    kind: "password",
    pattern:
      /(?<lead>(?:identified (?:with \w{1,32} )?by|password(?<=\b(?:user|role) [^\n;]{1,120})) ')[^'\n]{3,256}(?=')/gi,
    isReal: isLiteral,
  },
  { kind: "secret", pattern: new RegExp(`(?<lead>${LEAD})(?:${QUOTED}|${UNQUOTED})`, "gi"), isReal: isAssigned },
];
