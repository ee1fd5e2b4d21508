// A person's way through the browser: our consent page or /connect, then Slack's page, and then back here.
import { errors, type Interaction, type Provider } from "oidc-provider";
import type { Log } from "../app/log.js";
import type { SignInSettings } from "../app/sign-in-settings.js";
import type { Identified, SignIns } from "../app/sign-ins.js";
import { Browsers, type Exchange, randomId } from "./browser.js";
import type { Clients } from "./clients.js";
import { connectionsPage, connectPage, consentPage } from "./pages.js";
import { PROBLEMS, type Problem, problemPage } from "./problems.js";
import { OAUTH_SCOPES, READ_SCOPE } from "./provider.js";
import { Records } from "./records.js";

/** As long as Slack's own code lasts. */
const TRIP_MS = 600_000;

/** A person's visit to Slack's page. `consent` is what they allowed a client, and is absent if they came from /connect. */
interface Trip {
  consent?: { interaction: string; private: boolean };
}

export const show = (c: Exchange, problem: Problem, code?: string): Response | Promise<Response> =>
  c.html(problemPage(problem, code), PROBLEMS[problem][0]);

export class Journey {
  readonly #browsers: Browsers;
  readonly #trips: Records<Trip>;

  constructor(
    private readonly signIns: SignIns,
    private readonly settings: SignInSettings,
    private readonly provider: Provider,
    private readonly clients: Clients,
    private readonly log: Log,
  ) {
    this.#browsers = new Browsers(signIns, settings.publicUrl);
    this.#trips = new Records(signIns, settings.publicUrl, "Trip");
  }

  async showConsent(c: Exchange): Promise<Response> {
    const request = this.#requestOf(await this.#interactionOf(c));
    if (!request) return show(c, "expired");
    const workspaces = this.signIns.teams.map(({ name }) => name);
    return c.html(consentPage({ ...request, workspaces, action: c.req.path, formToken: this.#browsers.formToken(c) }));
  }

  async takeConsent(c: Exchange): Promise<Response> {
    const interaction = await this.#interactionOf(c);
    if (!interaction) return show(c, "expired");
    const form = await this.#browsers.form(c);
    if (!form) return show(c, "foreign-form");
    if (form.get("decision") !== "allow") return this.#deny(c, interaction);
    return this.#goToSlack(c, { consent: { interaction: interaction.uid, private: form.has("private") } });
  }

  async comeBackFromSlack(c: Exchange): Promise<Response> {
    const { state = "", code, error } = c.req.query();
    const id = this.#tripId(c, state);
    const trip = await this.#trips.find(id);
    if (!trip || !(await this.#trips.consume(id))) return show(c, "expired");
    const { consent } = trip.value;
    const interaction = consent && (await this.provider.Interaction.find(consent.interaction));
    if (consent && !interaction) return show(c, "expired");
    if (error === "access_denied") return interaction ? this.#deny(c, interaction) : show(c, "cancelled");
    if (!code) return show(c, "slack", /^[a-z_]{1,60}$/.test(error ?? "") ? error : "no_code");

    const who = await this.signIns.identify(this.settings.slackApp, code);
    if (!who.ok) {
      if (who.error.why !== "slack") return show(c, who.error.why);
      this.log.warn(`Slack did not complete a sign-in (${who.error.slackCode}). Run readgate doctor.`);
      return show(c, "slack", who.error.slackCode);
    }
    if (consent && interaction) return this.#admit(c, interaction, who.value, consent.private);
    this.#browsers.remember(c, who.value);
    return c.redirect("/connect", 303);
  }

  async showConnections(c: Exchange): Promise<Response> {
    const { store, now } = this.signIns;
    const [who, formToken] = [this.#browsers.whoIsAt(c), this.#browsers.formToken(c)];
    if (!who) return c.html(connectPage(formToken));
    const [signIns, [grant]] = await Promise.all([store.list(who, now()), store.searchGrants(who)]);
    return c.html(connectionsPage({ formToken, who, signIns, searchGrantedAtMs: grant?.grantedAtMs }));
  }

  async changeConnections(c: Exchange): Promise<Response> {
    const { store, now } = this.signIns;
    const form = await this.#browsers.form(c);
    if (!form) return show(c, "foreign-form");
    const [action, id] = [form.get("do"), form.get("id")];
    if (action === "start") return this.#goToSlack(c, {});
    const who = this.#browsers.whoIsAt(c);
    if (action === "leave") this.#browsers.remember(c);
    else if (!who) return show(c, "visit-over");
    else if (action === "forget") await store.forgetSearchGrant(who);
    else if (action === "end" && id) await store.endSignIn({ ...who, id }, now());
    return c.redirect("/connect", 303);
  }

  /** The client's request, if it is still open and was made in this browser. */
  async #interactionOf(c: Exchange): Promise<Interaction | undefined> {
    try {
      const interaction = await this.provider.interactionDetails(c.env.incoming, c.env.outgoing);
      return interaction.uid === c.req.param("uid") ? interaction : undefined;
    } catch (error) {
      if (error instanceof errors.SessionNotFound) return undefined;
      throw error;
    }
  }

  /** Who asks, and where the code will go. The library has checked that the redirect is the client's own. */
  #requestOf(interaction: Interaction | undefined) {
    const client = interaction && this.clients.find(String(interaction.params.client_id));
    if (!client) return undefined;
    const { protocol, hostname } = new URL(String(interaction.params.redirect_uri ?? client.redirect_uris[0]));
    return {
      clientId: client.client_id,
      client: client.client_name,
      isSelfNamed: !this.clients.isListed(client.client_id),
      hostname: hostname || protocol,
      isLocal: protocol !== "https:",
    };
  }

  /** The browser's id is part of the record's, so a `state` means nothing in any other browser. */
  #tripId(c: Exchange, state: string): string {
    return JSON.stringify([this.#browsers.idOf(c), state]);
  }

  async #goToSlack(c: Exchange, trip: Trip): Promise<Response> {
    const state = randomId();
    await this.#trips.save(this.#tripId(c, state), trip, this.signIns.now() + TRIP_MS);
    return c.redirect(this.signIns.slackConsentUrl(this.settings.slackApp, state), 303);
  }

  async #admit(c: Exchange, interaction: Interaction, who: Identified, mayReadPrivate: boolean): Promise<Response> {
    const request = this.#requestOf(interaction);
    if (!request) return show(c, "unknown-client");
    const { clientId, client, hostname } = request;
    const { workspace, person } = who;
    const signIn = await this.signIns.begin({ workspace, person, client, hostname, private: mayReadPrivate });
    if (!signIn) return show(c, "later");
    const grant = new this.provider.Grant({ accountId: person, clientId });
    grant.jti = signIn.id;
    grant.addOIDCScope(OAUTH_SCOPES.join(" "));
    grant.addResourceScope(`${this.settings.publicUrl}/mcp`, READ_SCOPE);
    return this.#answer(c, interaction, { login: { accountId: person }, consent: { grantId: await grant.save() } });
  }

  #deny(c: Exchange, interaction: Interaction): Promise<Response> {
    return this.#answer(c, interaction, { error: "access_denied", error_description: "The person cancelled." });
  }

  /** Hands the browser back to the library, which sends it on to the client with a code or an error. */
  async #answer(c: Exchange, interaction: Interaction, result: Interaction["result"]): Promise<Response> {
    interaction.result = result;
    await interaction.persist();
    return c.redirect(interaction.returnTo, 303);
  }
}
