import type { Context, Hono } from "hono";
import { knownWorkspaces } from "../admin/browsing.js";
import type { Installation } from "../admin/installation.js";
import { Memo } from "../admin/memo.js";
import { NoStoreError, SetupError } from "../domain/result.js";
import type { Admitted } from "./door.js";
import { Form } from "./form.js";
import { banner, empty, html, link, prose } from "./html.js";
import { barePage, framedPage } from "./layout.js";
import type { Handler, Page, Visit } from "./page.js";
import { accessPage } from "./pages/access.js";
import { activityPage } from "./pages/activity.js";
import { exportActivity } from "./pages/export.js";
import { addKeyAction, removeKeyAction, removeKeyPage } from "./pages/keys.js";
import { checkAgainAction, overviewPage } from "./pages/overview.js";
import { editRulesPage, rulesPage } from "./pages/rules.js";
import { applyRulesAction, restoreRulesPage, tryRulesPage } from "./pages/rules-change.js";
import { createStoreAction, noStore, setupPage } from "./pages/setup.js";
import { stopAction, stopPage, undoAction, undoPage } from "./pages/switch-change.js";
import { switchesPage } from "./pages/switches.js";
import { taskPage } from "./pages/task.js";

/** Stands for the workspace in an address until one is known. */
const NO_WORKSPACE = "new";

/** A GET changes nothing. */
export const ROUTES = new Map<string, Handler>([
  ["GET overview", overviewPage],
  ["POST check-again", checkAgainAction],
  ["GET activity", activityPage],
  ["GET export", exportActivity],
  ["GET task", taskPage],
  ["GET access", accessPage],
  ["GET rules", rulesPage],
  ["POST rules", editRulesPage],
  ["POST try-rules", tryRulesPage],
  ["GET restore-rules", restoreRulesPage],
  ["POST apply-rules", applyRulesAction],
  ["GET switches", switchesPage],
  ["GET stop", stopPage],
  ["POST stop", stopAction],
  ["GET undo", undoPage],
  ["POST undo", undoAction],
  ["POST add-key", addKeyAction],
  ["GET remove-key", removeKeyPage],
  ["POST remove-key", removeKeyAction],
  ["GET setup", setupPage],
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

/** The workspace is part of each address, so a change always goes to the workspace whose page it was made on. */
export function addRoutes(app: Hono<Admitted>, base: string, options: RouteOptions): Hono<Admitted> {
  const { installation, by, now, onError } = options;
  const browsing = { installation, now, memo: new Memo(now) };

  function failurePage(visit: Visit, cause: unknown): Page {
    if (cause instanceof NoStoreError) return { title: "There is no store yet", body: noStore(visit, cause) };
    if (!(cause instanceof SetupError)) onError("a console page", cause);
    // Any other error's message comes from a library, which may have put a secret in it.
    const why = cause instanceof SetupError ? cause.message : "The store may be out of reach. Run `readgate doctor`.";
    return { status: 503, title: "That did not finish", body: banner("bad", prose(why), "Go back, and try again.") };
  }

  async function home(c: Context): Promise<Response> {
    const [first] = await knownWorkspaces(browsing);
    return c.redirect(first ? `${base}/${first.id}/overview` : `${base}/${NO_WORKSPACE}/setup`, 303);
  }

  async function answer(c: Context<Admitted>): Promise<Response> {
    const { workspace: chosen, page: name } = c.req.param();
    const { session, values } = c.var;
    const workspaces = await knownWorkspaces(browsing);
    const workspace = workspaces.find(({ id }) => id === chosen)?.id;
    if (!workspace && (chosen !== NO_WORKSPACE || workspaces.length > 0)) {
      if (c.req.method === "POST")
        session.notice = { warning: "Nothing was changed: that page's workspace is not known now." };
      return home(c);
    }

    const visit = { ...browsing, workspace, workspaces, by, form: new Form(values), formToken: session.formToken };
    const handler = ROUTES.get(`${c.req.method === "POST" ? "POST" : "GET"} ${name}`) ?? notFound;
    const reply = await handler(visit).catch((cause: unknown) => failurePage(visit, cause));
    if (reply instanceof Response) return c.newResponse(reply.body, reply);
    if ("redirect" in reply) {
      session.notice = reply.notice;
      return c.redirect(`${base}/${chosen}/${reply.redirect}`, 303);
    }
    const { notice } = session;
    session.notice = undefined;
    return c.html(framedPage(visit, reply, notice), reply.status ?? (visit.form.valid ? 200 : 422));
  }

  return app
    .on("GET", ["/", base, `${base}/`, `${base}/enter`], home)
    .on(["GET", "POST"], `${base}/:workspace/:page`, answer)
    .notFound((c) => c.html(barePage("No such page", html`Go to the ${link(`${base}/`, "console")}.`), 404))
    .onError((cause, c) => {
      onError("a console request", cause);
      return c.html(barePage("That did not finish", "The console's terminal has the cause."), 500);
    });
}
