import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { raw } from "hono/html";
import { banner, type Content, command, type Html, html, icon, prose, written } from "./html.js";
import { type Page, postForm, type Section, type Visit } from "./page.js";
import type { Notice } from "./sessions.js";

const asset = (name: string): string =>
  readFileSync(createRequire(import.meta.url).resolve(`#assets/${name}`), "utf8").replaceAll("\r", "");
const hashOf = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

/** The style and the script are part of each page, so that no route has to be open to a browser without a session. */
const [STYLE, SCRIPT] = [asset("console.css"), asset("console.js")];
export const [STYLE_HASH, SCRIPT_HASH] = [hashOf(STYLE), hashOf(SCRIPT)];

const FAVICON = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path fill="#4f86c6" d="M12 1 3 4.5v7c0 5.3 3.7 9.5 9 11.5 5.3-2 9-6.2 9-11.5v-7z"/></svg>',
)}`;

const SECTIONS: Record<Section, string> = {
  overview: "Overview",
  activity: "Activity",
  people: "People",
  access: "Access",
  rules: "Rules",
  switches: "Switches and keys",
  setup: "Set-up",
};

export const BRAND = html`<div class="brand">${icon("brand", 24)}readgate</div>`;

export const document = (title: string, body: Content, head?: Content): Html => html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · readgate</title>
<link rel="icon" href="${FAVICON}">
<style>${raw(STYLE)}</style>${head}
</head>
<body>${body}</body>
</html>`;

/** A page for a visitor who may have no session. It shows nothing of the installation. */
export const barePage = (title: string, text: Content, head?: Content): Html =>
  document(
    title,
    html`<main class="alone">${BRAND}<div class="card"><h1>${title}</h1><div>${text}</div></div></main>`,
    head,
  );

function workspaceChoice({ workspaces, workspace }: Visit, section: Section = "overview"): Content {
  const [first, second] = workspaces;
  if (!second)
    return (
      first && html`<div class="workspace"><small>Workspace</small><b>${written(first.name ?? first.id)}</b></div>`
    );
  const links = workspaces.map(
    ({ id, name }) =>
      html`<a href="../${encodeURIComponent(id)}/${section}" ${id === workspace && html`aria-current="true"`}>${written(name ?? id)}</a>`,
  );
  return html`<nav aria-label="Workspace"><small>Workspace</small>${links}</nav>`;
}

const noticeOf = ({ message, warning, key }: Notice): Content => [
  message && banner("good", prose(message), key && command(key)),
  warning && banner("warn", prose(warning)),
];

export function framedPage(visit: Visit, page: Page, notice: Notice | undefined): Html {
  const sections = (Object.keys(SECTIONS) as Section[]).map(
    (name) =>
      html`<a href="${name}" ${name === page.section && html`aria-current="page"`}>${icon(name, 18)}${SECTIONS[name]}</a>`,
  );
  return document(
    page.title,
    html`<a class="skip" href="#main">Skip to the page</a>
    <div class="frame">
      <header class="side"><div>
        ${BRAND}
        <nav aria-label="Pages">${sections}</nav>
        ${workspaceChoice(visit, page.section)}
        <div class="account">
          <small>Changes are recorded as ${written(visit.by)}</small>
          ${postForm(visit, "sign-out", html`<button class="slight">Sign out</button>`)}
        </div>
      </div></header>
      <main id="main" tabindex="-1">
        <div class="row spread">
          <div><h1>${page.title}</h1>${page.about && html`<p class="quiet long">${page.about}</p>`}</div>
          ${page.actions && html`<div class="row">${page.actions}</div>`}
        </div>
        ${notice && noticeOf(notice)}
        ${page.body}
      </main>
    </div>`,
    html`<script type="module">${raw(SCRIPT)}</script>`,
  );
}
