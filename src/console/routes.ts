import { randomUUID } from "node:crypto";
import type { Context, Hono } from "hono";
import type { Installation } from "../admin/installation.js";
import { Memo } from "../admin/memo.js";
import { knownWorkspaces } from "../admin/workspaces.js";
import { sha256 } from "../domain/hash.js";
import { NoStoreError, SetupError } from "../domain/result.js";
import type { Admitted } from "./door.js";
import { Form } from "./form.js";
import { banner, empty, html, link, prose } from "./html.js";
import { barePage, framedPage } from "./layout.js";
import { type Handler, type Page, postForm, type Visit } from "./page.js";
import { accessPage } from "./pages/access.js";
import { activityPage } from "./pages/activity.js";
import { channelPage } from "./pages/channel.js";
import { exportActivity } from "./pages/export.js";
import { addKeyAction, removeKeyPage } from "./pages/keys.js";
import { checkAgainAction, overviewPage } from "./pages/overview.js";
import { peoplePage, personPage } from "./pages/people.js";
import { requestPage } from "./pages/request.js";
import { editRulesPage, rulesPage } from "./pages/rules.js";
import { applyRulesAction, keepOutPage, restoreRulesPage, tryRulesPage } from "./pages/rules-change.js";
import { createAppPage, createStoreAction, noStore, setupPage } from "./pages/setup.js";
import { endSignInsPage } from "./pages/sign-ins.js";
import { stopPage, undoPage } from "./pages/switch-change.js";
import { switchesPage } from "./pages/switches.js";
import { suggestions } from "./picker.js";
import type { Notice, Session } from "./sessions.js";

/** Stands for the workspace in an address until one is known. */
const NO_WORKSPACE = "new";

/** A GET changes nothing. Where one handler serves both methods, `confirmation` makes the change only for a POST. */
export const ROUTES = new Map<string, Handler>([
  ["GET overview", overviewPage],
  ["POST check-again", checkAgainAction],
  ["GET activity", activityPage],
  ["GET export", exportActivity],
  ["GET request", requestPage],
  ["GET people", peoplePage],
  ["GET person", personPage],
  ["GET end-sign-ins", endSignInsPage],
  ["POST end-sign-ins", endSignInsPage],
  ["GET channel", channelPage],
  ["GET suggest", suggestions],
  ["GET access", accessPage],
  ["GET rules", rulesPage],
  ["POST rules", editRulesPage],
  ["POST try-rules", tryRulesPage],
  ["GET keep-out", keepOutPage],
  ["GET restore-rules", restoreRulesPage],
  ["POST apply-rules", applyRulesAction],
  ["GET switches", switchesPage],
  ["GET stop", stopPage],
  ["POST stop", stopPage],
  ["GET undo", undoPage],
  ["POST undo", undoPage],
  ["POST add-key", addKeyAction],
  ["GET remove-key", removeKeyPage],
  ["POST remove-key", removeKeyPage],
  ["GET setup", setupPage],
  ["GET create-app", createAppPage],
  ["POST create-store", createStoreAction],
]);

export interface RouteOptions {
  installation: Installation;
  by: string;
  now(): number;
  onError(during: string, cause: unknown): void;
}

const notFound: Handler = async () => ({
  status: 404,
  title: "No such page",
  body: empty("There is nothing at this address", html`Go to the ${link("overview", "overview")}.`),
});

/** A notice may hold a new key, which must not stay within reach for long. */
const NOTICE_MS = 60_000;

/** Keeps the notice, and returns the query string that makes the next page show it once. */
function queryFor({ notices }: Session, notice: Notice | undefined): string {
  if (!notice) return "";
  const id = randomUUID();
  notices.set(id, notice);
  setTimeout(() => notices.delete(id), NOTICE_MS).unref();
  return `?notice=${id}`;
}

/** A form that is sent twice, as by a double click, makes its change once, and both times leads to the same notice. */
async function once(session: Session, hash: string, handle: () => ReturnType<Handler>): ReturnType<Handler> {
  const earlier = session.lastForm?.hash === hash ? await session.lastForm.reply : undefined;
  if (earlier) return earlier;
  const reply = handle();
  const sent = { hash, reply: reply.then((done) => ("redirect" in done ? done : undefined)) };
  session.lastForm = sent;
  setTimeout(() => session.lastForm === sent && delete session.lastForm, NOTICE_MS).unref();
  return reply;
}

/** The workspace is part of each address, so a change always goes to the workspace whose page it was made on. */
export function addRoutes(app: Hono<Admitted>, base: string, options: RouteOptions): Hono<Admitted> {
  const { installation, by, now, onError } = options;
  const browsing = { ...installation, now, memo: new Memo(now) };

  function failurePage(visit: Visit, cause: unknown, action?: string): Page {
    if (cause instanceof NoStoreError) return { title: "There is no store yet", body: noStore(visit, cause) };
    if (!(cause instanceof SetupError)) onError("a console page", cause);
    // Any other error's message comes from a library, which may have put a secret in it.
    const why = cause instanceof SetupError ? cause.message : "The store may be out of reach. Run `readgate doctor`.";
    const typed = visit.form.hidden(...visit.form.names.filter((name) => name !== "form_id"));
    const again = action
      ? postForm(visit, action, html`${typed}<div><button>Try again</button> What you entered is kept.</div>`)
      : "Reload the page to try again.";
    return { status: 503, title: "That did not finish", body: banner("bad", prose(why), again) };
  }

  async function home(c: Context, query = ""): Promise<Response> {
    const [first] = await knownWorkspaces(browsing);
    return c.redirect(`${base}/${first ? `${first.id}/overview` : `${NO_WORKSPACE}/setup`}${query}`, 303);
  }

  async function answer(c: Context<Admitted>): Promise<Response> {
    const { workspace: chosen, page: name } = c.req.param();
    const { session, values } = c.var;
    const isPost = c.req.method === "POST";
    const workspaces = await knownWorkspaces(browsing);
    const workspace = workspaces.find(({ id }) => id === chosen)?.id;
    if (!workspace && (chosen !== NO_WORKSPACE || workspaces.length > 0)) {
      const warning = "Nothing was changed: that page's workspace is not known now.";
      return home(c, isPost ? queryFor(session, { warning }) : "");
    }

    const form = new Form(values);
    const visit = { ...browsing, workspace, workspaces, by, form, isPost, formToken: session.formToken };
    const handler = ROUTES.get(`${isPost ? "POST" : "GET"} ${name}`) ?? notFound;
    const handle = () => handler(visit).catch((cause: unknown) => failurePage(visit, cause, isPost ? name : undefined));
    const reply = await (isPost && values.has("form_id")
      ? once(session, sha256(`${c.req.path} ${values}`), handle)
      : handle());
    if (reply instanceof Response) return c.newResponse(reply.body, reply);
    if ("redirect" in reply)
      return c.redirect(`${base}/${chosen}/${reply.redirect}${queryFor(session, reply.notice)}`, 303);
    const notice = session.notices.get(form.get("notice"));
    session.notices.delete(form.get("notice"));
    return c.html(framedPage(visit, reply, notice), reply.status ?? (form.valid ? 200 : 422));
  }

  return app
    .on("GET", ["/", base, `${base}/`, `${base}/enter`], (c) => home(c))
    .on(["GET", "POST"], `${base}/:workspace/:page`, answer)
    .notFound((c) => c.html(barePage("No such page", html`Go to the ${link(`${base}/`, "console")}.`), 404))
    .onError((cause, c) => {
      onError("a console request", cause);
      return c.html(barePage("That did not finish", "The console's terminal has the cause."), 500);
    });
}
