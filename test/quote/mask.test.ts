import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { countMasks, maskedParts, maskSecrets } from "../../src/quote/mask.js";

// Every secret here is put together when the test runs, so that no scanner finds one in the repository.
const body = (length) => "q7Zr2LmX9vKd4TbW".repeat(Math.ceil(length / 16)).slice(0, length);
const pem = (edge) => `-----${edge} RSA ${"PRIVATE"} KEY-----`;

const TOKENS = [
  ["Slack token", ["xox", "b-1234567890-", body(24)]],
  ["Slack token", ["xoxe.", "xox", "p-1-", body(160)]],
  ["Slack token", ["xap", "p-1-A0123-", body(40)]],
  ["GitHub token", ["gh", "p_", body(36)]],
  ["GitHub token", ["github", "_pat_", body(22), "_", body(59)]],
  ["readgate key", ["rg", "a_", body(43)]],
  ["GitLab token", ["gl", "pat-", body(20)]],
  ["AWS key", ["AK", "IA", body(16).toUpperCase()]],
  ["Google key", ["AI", "za", body(35)]],
  ["Stripe key", ["sk", "_live_", body(24)]],
  ["Anthropic key", ["sk", "-ant-api03-", body(93)]],
  ["OpenAI key", ["sk", "-proj-", body(120)]],
  ["OpenAI key", ["sk", "-", body(48)]],
  ["npm token", ["np", "m_", body(36)]],
  ["Hugging Face token", ["h", "f_", body(34)]],
  ["JWT", ["ey", "J", body(33), ".ey", "J", body(90), ".", body(43)]],
  ["private key", [pem("BEGIN"), "\n", body(64), "\n", body(9), "==\n", pem("END")]],
  ["private key", [pem("BEGIN"), "\\n", body(64), "\\n", pem("END")]],
  ["private key", [pem("BEGIN"), "\n> ", body(64), "\n> ", body(64)]],
].map(([kind, pieces]) => [kind, pieces.join("")]);

test.each(TOKENS)("a %s is masked whole, and once", (kind, secret) => {
  for (const around of ["see §, thanks", "(§)", "[§]", "`§`", '{"k":"§"}', "TOKEN=§", "Bearer §", "鍵は§です"]) {
    expect(maskSecrets(around.replace("§", secret))).toBe(around.replace("§", `[masked: ${kind}]`));
  }
});

test.each([
  ["webhook", `https://hooks.${"slack"}.com/services/§ is ours`, `T0123/B0123/${body(24)}`],
  ["password", "postgres://app:§@db.internal:5432/app", "hunter2"],
  ["password", "redis://:§@cache", "p@ss!word"],
  ["token", 'curl -H "Authorization: Bearer §" x', body(32)],
  ["token", "Authorization: Basic §", btoa("someone:something")],
  ["secret", "AWS_SECRET_ACCESS_KEY=§", `/${body(20)}+${body(18)}`],
  ["secret", "export DB_PASSWORD=§", "correcthorse"],
  ["secret", "password: §.", "Summer2026!"],
  ...["*Password:* §", "**Password**: §", "`password`: `§`", "_API key:_ §", "Password:\n§\nUser: ada"].map(
    (around) => ["secret", around, body(12)],
  ),
  ["secret", "password:\u00a0§ and password        = §", body(12)],
  ...["Summer.Time2024", "PROD_PASS_2024", "$uper$ecret123"].map((secret) => ["secret", "password: §", secret]),
  ["secret", "API key: https://a.example/v1?api_key=§", body(16)],
  ["secret", "Your API key: MY_API_KEY=§", body(16)],
  ["secret", 'password = "§";', "correct(horse)"],
  ["secret", '{\\"client_secret\\": \\"§\\"}', body(32)],
  ["secret", "https://a.example/?api_key=§&page=2", body(20)],
  ["secret", "Server=db;Password=§;Database=app", "a&b;c1234"],
  ...["DB_PASS=§", "PGPASSWORD=§ psql", "MYSQL_PWD='§'", "Uid=sa;Pwd=§;Initial Catalog=app", "--password=§"].map(
    (around) => ["secret", around, "tiger"],
  ),
  ...[
    "X_AUTHKEY=§",
    "ENCRYPTION_KEY=§",
    "MAPS_KEY=§",
    "JWT_SECRET_PROD=§",
    "spring.datasource.password=§",
    "//registry.example/:_authToken=§",
    "X-Auth-Key: §",
    "Ocp-Apim-Subscription-Key: §",
    "Cookie: theme=dark; sessionid=§; lang=en",
    "https://a.example/blob?sv=2022&sig=§",
    "deploy --api-key § --verbose",
    "ENV API_TOKEN §",
    "aws configure set aws_secret_access_key §",
    "machine a.example login ada password §",
    "<password>§</password>",
    '<add key="ApiKey" value="§"/>',
    "- name: DB_PASSWORD\n  value: §",
    "define('DB_PASSWORD', '§');",
    'os.environ["API_KEY"] = "§"',
    "| password | § |",
  ].map((around) => ["secret", around, body(24)]),
  ["secret", 'DB_PASSWORD="§" # prod', "correct horse battery"],
  ["token", "Authorization: SSWS §", body(32)],
  ["token", "https://§@errors.example/42", body(32)],
  ...[
    "mysql -u root -p§ app",
    "sshpass -p '§' ssh db",
    "docker login -u ci -p § registry.example",
    "redis-cli -h cache -a § ping",
    "curl -sS \\\n  -u ada:§ https://a.example",
    "openssl rsa -passin pass:§",
    "app:§@tcp(db:3306)/app",
    "sqlplus scott/§@db",
    "CREATE USER app WITH PASSWORD '§';",
  ].map((around) => ["password", around, "tiger!"]),
])("a %s is masked in %s, and what names it stays", (kind, around, secret) => {
  expect(maskSecrets(around.split("§").join(secret))).toBe(around.replaceAll("§", `[masked: ${kind}]`));
});

test.each([
  "const token = await getToken(user1);",
  "token = base64encode(raw)",
  "password: string; secret: Uint8Array<ArrayBuffer>",
  "apiKey: process.env.S3_API_KEY,",
  "token = oauth2.accessToken",
  "SLACK_BOT_TOKEN=xoxb-your-token",
  "API_KEY=$OTHER_KEY_1 SECRET=<paste it here> PASSWORD=changeme",
  `token: \${{ secrets.GITHUB_TOKEN }}`,
  "secret = S3_SECRET_2",
  "DB_PASSWORD=$$DB_PASSWORD",
  "PASSWORD=\nus-east-1a",
  "password:\n  s3KeyRef:\n    name: db",
  "token:\nversion2 is out",
  "max_tokens=12345678 token_type=bearer2026 secretName: tls-cert-2026",
  "PRIVATE_KEY=/etc/ssl/key1.pem",
  "Unexpected token: identifier",
  "the bearer authentication-scheme is used",
  "postgres://user:password@localhost and https://a.example:8080/x@y and ssh://git@host:22",
  "task-0123456789abcdef0123456789abcdef01234567 sk-learn-is-not-the-name-of-the-package",
  "commit 5ab9af5c0ffee5ab9af5c0ffee5ab9af5c0ffee1, id 123e4567-e89b-12d3-a456-426614174000",
  `The file starts with ${pem("BEGIN")} and has 27 lines.`,
  "npm_config_registry and hf_hub_download",
  ...["next_page_token: ", '"NextToken": "', "?pageToken=", "continuation-token=", "--page-token ", "cursor="].map(
    (name) => name + body(32),
  ),
  ...["Idempotency-Key: ", "PUBLIC_KEY=", "cache_key=", "key: ", "SECRET_NAME="].map((name) => name + body(32)),
  "PWD=/home/ada/app OLDPWD=/Users/Ada/Code",
  "--- PASS: TestLogin2 (0.01s) PASS=12 FAIL=0 bypass=cache2026",
  "USE_TOKEN=true REQUIRE_PASSWORD=false AUTH=oauth2-proxy STORAGE_KEY=user-settings-v2",
  "mysql -u root -p app_production; mkdir -p build2026; docker run -p 8080:80 -u 1000:1000 app",
  "docker login --password-stdin registry2.example, or use the --password option",
  'connect(password=password); {"password": "Password must have 8 characters"}',
  "| password | required |",
  `--starting-token ${body(32)} arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/db-AbC123`,
])("ordinary talk is left alone: %s", (text) => expect(maskSecrets(text)).toBe(text));

const seeded = { seed: 1, numRuns: 300 };
const PIECES = ["token=", "password: ", '"', "://", "a:", "@", "Bearer ", "eyJ", "sk-", pem("BEGIN"), "\n", "abc12345"];
const noise = fc.string({ unit: fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: "binary", maxLength: 2 })) });

test("no part of a secret is left, whatever stands around it", () => {
  fc.assert(
    fc.property(noise, fc.constantFrom(...TOKENS), noise, (before, [, secret], after) => {
      const masked = maskSecrets(`${before} ${secret} ${after}`);
      expect(masked.toUpperCase()).not.toContain(body(6).toUpperCase());
      expect(countMasks(masked)).toBeGreaterThan(0);
    }),
    seeded,
  );
});

test("text changes only where it says so", () => {
  fc.assert(
    fc.property(noise, (text) => {
      const kept = maskSecrets(text).split(/\[masked: [\w ]+\]/);
      let from = 0;
      for (const piece of kept) {
        from = text.indexOf(piece, from);
        expect(from).toBeGreaterThanOrEqual(0);
      }
      if (kept.length === 1) expect(kept[0]).toBe(text);
    }),
    seeded,
  );
});

// At this size quadratic work outlasts the test's timeout.
test.each([
  ...PIECES,
  "a",
  " ",
  "_eyJaaaaaaaaa.",
  "://a:",
  "token=a.",
  "token:\n",
  "password: $a",
  "token=$",
  "curl ",
  "key",
  "key=",
  'pass="',
  "--key ",
  ":",
  `${pem("BEGIN")}${" ".repeat(999)}`,
])("1 MB of %j is read to its end", (unit) => {
  const masked = maskSecrets(`${unit.repeat(1_000_000 / unit.length)} . ${TOKENS[0][1]}`);
  expect(masked.slice(-21)).toBe("[masked: Slack token]");
});

test("the quick search for any secret passes over no text that the patterns would mask one by one", () => {
  const labelled = readFileSync("tools/masking/set.jsonl", "utf8").trim().split("\n");
  const texts = [
    ...labelled.map((line) => JSON.parse(line).text.replaceAll("¦", "")),
    ...TOKENS.map(([, token]) => token),
  ];
  const around = fc.constantFrom("", " ", "a", "Z", "7", "\n", '"', "=");
  const variant = fc
    .tuple(around, fc.constantFrom(...texts), around, fc.constantFrom("toString", "toUpperCase", "toLowerCase"))
    .map(([before, text, after, recase]) => `${before}${text}${after}`[recase]());
  fc.assert(
    fc.property(variant, (text) => maskSecrets(text) === [...maskedParts(text)].join("")),
    { seed: 1, numRuns: 5_000 },
  );
});
