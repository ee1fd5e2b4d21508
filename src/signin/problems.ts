import { type Html, html } from "../console/html.js";
import { page } from "./pages.js";

const AGAIN = "Go back to your app, or to the page where you began, and start again.";
const TELL = "tell whoever runs readgate at your company";

/** Each way in which a sign-in can fail in a browser: its status, its title, and what the person can do. */
export const PROBLEMS = {
  expired: [
    400,
    "This sign-in cannot go on",
    `It took too long, is already finished, or began in another browser. ${AGAIN} Stay in one browser, with cookies allowed.`,
  ],
  "unknown-client": [
    400,
    "This app cannot sign in here",
    `readgate does not know the app, or the address that it wants to send you back to. If you meant to connect it, ${TELL}: they can add it to READGATE_SIGN_IN_CLIENTS.`,
  ],
  "bad-request": [400, "The app's request is not valid", `${AGAIN} If it happens again, ${TELL}.`],
  "foreign-form": [403, "Nothing was done", `The form did not come from this server's own page. ${AGAIN}`],
  "visit-over": [
    403,
    "Nothing was changed",
    "The page was open for too long. Open /connect, and continue with Slack again.",
  ],
  "wrong-workspace": [
    403,
    "That Slack account cannot be used here",
    `It is not an active account of a workspace that this server reads. ${AGAIN} At Slack, choose your company's workspace.`,
  ],
  "not-allowed": [403, "You do not have access", `readgate is not open to your account. To get access, ${TELL}.`],
  cancelled: [200, "Nothing was connected", "You cancelled at Slack. You can close this page."],
  slack: [
    502,
    "Slack did not complete the sign-in",
    `${AGAIN} If it happens again, ${TELL}, and give them the code below.`,
  ],
  "too-many": [429, "Too many sign-ins at once", "Wait a minute, and then reload this page."],
  "too-large": [413, "The request is too large", `${AGAIN} If it happens again, ${TELL}.`],
  later: [503, "readgate cannot sign you in just now", `Wait a minute. ${AGAIN} If it happens again, ${TELL}.`],
} as const;

export type Problem = keyof typeof PROBLEMS;

/** `code` is an error code of OAuth or Slack, for whoever is asked for help. */
export function problemPage(problem: Problem, code?: string): Html {
  const [, title, advice] = PROBLEMS[problem];
  return page(title, html`<p>${advice}</p>${code && html`<small>Code: <code>${code}</code></small>`}`);
}
