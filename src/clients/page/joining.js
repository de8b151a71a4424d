// Decides whom this tab plays: the Join dialog, the worlds' buttons, and the guests that the browser remembers.
// The character in play is given up only once the next one has a token.
import { withKey, WRONG_KEY } from "./admin.js";
import { button, byId, element, SERVER_URL } from "./dom.js";
import { errorSentence, explain, notify, notifyLasting } from "./notices.js";
import { claimGuest, forgetGuest, idleGuests, savedGuests, saveGuest, tabStore } from "./storage.js";
import { login, request } from "./waystone.js";

/** @import { Guest } from "./storage.js" */
/** @import { Client, WaystoneError } from "./waystone.js" */

const FIRST_NAMES = ["Amber", "Brisk", "Coral", "Dusky", "Ember", "Fern", "Hazel", "Ivory", "Misty", "Rusty", "Sunny"];
const LAST_NAMES = ["Badger", "Crane", "Finch", "Fox", "Hare", "Heron", "Lynx", "Marten", "Otter", "Owl", "Wren"];
const pick = (/** @type {string[]} */ names) => names[Math.floor(Math.random() * names.length)];

const dialog = byId("join", HTMLDialogElement);
const nameBox = byId("join-name", HTMLInputElement);
const keyBox = byId("join-key", HTMLInputElement);
const query = new URLSearchParams(location.search);

/** @param {Guest[]} guests @param {string | undefined} name @param {string | undefined} world Undefined for any. */
function findGuest(guests, name, world) {
  const named = guests.filter((guest) => name === undefined || guest.name === name);
  return named.find((guest) => !world || guest.world === world) ?? named.find((guest) => guest.home === world);
}

/** @param {any} error @param {boolean} hasKey */
function whyNotJoined(error, hasKey) {
  if (error.status === 401) return hasKey ? WRONG_KEY : "This server does not let guests in. Join with its admin key.";
  if (error.status === 403 && !hasKey) return "This world does not let guests in.";
  return [400, 404].includes(error.status) ? errorSentence(error) : explain(error);
}

export class Joining {
  /** @type {Client | null} */
  #client = null;
  /** @type {Guest | undefined} */
  #guest;
  /** The key that last worked. It is never stored. */
  #key = "";
  /** @type {string | null} The world to which the dialog asks to move the character. */
  #destination = null;
  /** @type {string | null} An id that no character has, which the next press of the dialog's button creates. */
  #unknownId = null;
  #isBusy = false;
  #play;

  /** @param {(token: string) => Client} play Ends the game in progress, and starts one with the token. */
  constructor(play) {
    this.#play = play;
    byId("me").addEventListener("click", () => this.#ask(""));
    byId("join-cancel").addEventListener("click", () => dialog.close());
    // The focus would go back to the button that opened it, and Enter would open it again.
    dialog.addEventListener("close", () => dialog.open || /** @type {HTMLElement} */ (document.activeElement).blur());
    nameBox.addEventListener("input", () => this.#offerToCreate(null));
    byId("join-form").addEventListener("submit", (event) => {
      event.preventDefault();
      void this.#attempt(() => this.#submit());
    });
  }

  get #world() {
    return this.#client?.view.world?.description.world;
  }

  start() {
    const fragment = new URLSearchParams(location.hash.slice(1));
    // A reload keeps the character. Another address asks for another one.
    const token = fragment.get("token") ?? (tabStore.get("address") === location.search && tabStore.get("token"));
    tabStore.set("address", location.search);
    history.replaceState(null, "", location.pathname + location.search);
    nameBox.value = query.get("name") ?? tabStore.get("name") ?? `${pick(FIRST_NAMES)} ${pick(LAST_NAMES)}`;
    this.#showWorlds();
    void this.#listWorlds(request.bind(null, SERVER_URL));
    void this.#attempt(async () => {
      if (token) return this.#begin(token);
      const world = query.get("world") ?? undefined;
      const guest = findGuest(fragment.has("new") ? [] : await idleGuests(), query.get("name") ?? undefined, world);
      this.#begin(guest?.token ?? (await this.#createGuest(nameBox.value, world)));
    });
  }

  /** Runs one at a time, and shows a failure in the dialog. @param {() => Promise<void>} work */
  async #attempt(work) {
    if (this.#isBusy) return;
    this.#isBusy = true;
    try {
      await work();
    } catch (error) {
      this.#ask(whyNotJoined(error, keyBox.value.trim() !== ""), this.#destination);
    }
    this.#isBusy = false;
  }

  /** @param {string} reason @param {string | null} [destination] */
  #ask(reason, destination = null) {
    this.#destination = destination;
    this.#offerToCreate(null);
    const isPlaying = this.#client && this.#client.status !== "closed";
    if (!isPlaying) this.#showStatus("closed");
    byId("join-reason").textContent = reason;
    byId("join-title").textContent = destination ? `Go to ${destination}` : "Join";
    byId("join-name-field").hidden = nameBox.disabled = destination !== null;
    const others = savedGuests().filter(({ token }) => !destination && !(isPlaying && token === this.#client?.token));
    byId("join-guests").replaceChildren(
      ...others.map(({ token, name, world }) =>
        button([`Continue as ${name} `, element("small", world)], () => this.#begin(token)),
      ),
    );
    if (!dialog.open && byId("operator").hidden) dialog.showModal();
  }

  /** @param {string | null} id */
  #offerToCreate(id) {
    this.#unknownId = id;
    byId("join-submit").textContent = id !== null ? "Create" : this.#destination ? "Go" : "Join";
  }

  async #submit() {
    const [name, key] = [nameBox.value.trim(), keyBox.value.trim()];
    if (this.#destination) return this.#teleport(this.#destination, key);
    const world = this.#guest?.home ?? query.get("world") ?? undefined;
    if (!key) {
      const guest = this.#guest?.name === name ? this.#guest : findGuest(savedGuests(), name, world);
      return this.#begin(guest?.token ?? (await this.#createGuest(name, world)));
    }
    const admin = withKey(key);
    const { worlds } = await admin("/v1/worlds");
    if (this.#unknownId !== name) {
      // Logging in would create the character. This query only fails for one that does not exist.
      const body = { world: worlds[0]?.world ?? "", x: 0, y: 0, character_id: name };
      const failure = await admin("/v1/admin/is_open", { body }).catch((error) => error);
      if (failure.status === 404 && worlds.length > 0) {
        byId("join-reason").textContent = `No character has the id “${name}”. Create one?`;
        return this.#offerToCreate(name);
      }
    }
    const { token } = await login(SERVER_URL, { world, character_id: name }, key);
    this.#key = key;
    void this.#listWorlds(admin);
    this.#begin(token);
  }

  /** @param {string} name @param {string | undefined} world @returns {Promise<string>} Its token. */
  async #createGuest(name, world, triesLeft = 5) {
    try {
      const { token, character_id: id, world: home } = await login(SERVER_URL, { world, display_name: name });
      saveGuest({ token, id, name, home, world: home });
      return token;
    } catch (error) {
      if (/** @type {WaystoneError} */ (error).code !== "unavailable" || triesLeft === 0) throw error;
      await new Promise((resolve) => setTimeout(resolve, 1000));
      return this.#createGuest(name, world, triesLeft - 1);
    }
  }

  /** @param {string} token */
  #begin(token) {
    dialog.close();
    if (token === this.#client?.token && this.#client.status !== "closed") return;
    const guest = (this.#guest = savedGuests().find((one) => one.token === token));
    tabStore.set("token", token);
    this.#client = null;
    const client = (this.#client = this.#play(token));
    const ending = new AbortController();
    if (guest) {
      claimGuest(guest, ending.signal);
      tabStore.set("name", (nameBox.value = guest.name));
      keyBox.value = "";
    }
    const showName = () => (byId("my-name").textContent = client.view.me?.display_name ?? "");
    client.on("snapshot", showName);
    client.on("change", (body) => body === client.view.me && showName());
    client.on("world", ({ description: { world } }) => {
      if (guest) saveGuest(Object.assign(guest, { world }));
      else tabStore.set("name", (nameBox.value = client.view.characterId));
      const link = byId("second-tab", HTMLAnchorElement);
      link.search = String(new URLSearchParams({ world: guest?.home ?? world }));
      this.#showWorlds();
    });
    client.on("status", (status, error) => {
      if (status === "closed") ending.abort();
      if (this.#client !== client) return;
      this.#showStatus(status);
      notifyLasting(status === "reconnecting" ? `${explain(error)} Reconnecting…` : "");
      if (status === "closed") this.#onClosed(client, token, error);
    });
    this.#showStatus("connecting");
    notifyLasting("");
    client.connect().catch(() => {}); // The status shows it.
  }

  /** @param {Client} client @param {string} token @param {WaystoneError | null} error */
  #onClosed(client, token, error) {
    const guest = this.#guest;
    if (error?.status !== 401) return this.#ask(explain(error));
    forgetGuest(token);
    tabStore.set("token", null);
    this.#guest = undefined;
    if (!guest || client.view.world) return this.#ask(explain(error));
    void this.#attempt(async () => {
      this.#begin(await this.#createGuest(guest.name, query.get("world") ?? undefined));
      notify(`The server no longer has your earlier ${guest.name}, so this is a new guest.`);
    });
  }

  /** @param {string} status */
  #showStatus(status) {
    byId("status").dataset.status = byId("status").title = status;
    byId("scene").classList.toggle("stale", status !== "connected");
    if (status === "closed") byId("my-name").textContent = "Join";
    if (status === "connecting") byId("my-name").textContent = "Joining…";
  }

  /** @param {import("./waystone.js").Fetcher} get */
  async #listWorlds(get) {
    /** @type {{worlds?: {world: string}[]}} */
    const { worlds } = await get("/v1/worlds").catch(() => ({}));
    if (!worlds) return;
    // After a reload the key is gone, but what it listed is still where the character may want to go.
    tabStore.set(
      this.#key ? "all worlds" : "open worlds",
      worlds.map(({ world }) => world),
    );
    this.#showWorlds();
  }

  #showWorlds() {
    /** @type {string[]} */
    const worlds = (!this.#guest && tabStore.get("all worlds")) || tabStore.get("open worlds") || [];
    const buttons = worlds.map((world) => {
      const made = button([world], () => void (world !== this.#world && this.#attempt(() => this.#goTo(world))));
      made.setAttribute("aria-pressed", String(world === this.#world));
      return made;
    });
    byId("worlds").replaceChildren(...(buttons.length > 1 ? buttons : []));
  }

  /** @param {string} world */
  async #goTo(world) {
    const me = this.#client?.status !== "closed" && this.#client?.view.me;
    if (me && !this.#guest) {
      if (!this.#key) return this.#ask(`Moving ${me.display_name} to another world takes the admin key.`, world);
      this.#destination = world;
      return this.#teleport(world, this.#key);
    }
    this.#destination = null;
    const [earlier, name] = [this.#guest, this.#guest?.name ?? nameBox.value];
    const saved = findGuest(savedGuests(), name, world);
    if (me && saved?.token === earlier?.token) return notify(`${name} has to find the way back to ${world}.`);
    this.#begin(saved?.token ?? (await this.#createGuest(name, world)));
    if (earlier && !saved) notify(`This is a new guest. Your other ${name} waits in ${earlier.world}.`);
  }

  /** @param {string} world @param {string} key */
  async #teleport(world, key) {
    const admin = withKey(key);
    const { spawn_tile_x: x, spawn_tile_y: y } = await admin(`/v1/worlds/${encodeURIComponent(world)}`);
    await admin("/v1/admin/teleport", { body: { character_id: this.#client?.view.characterId, x, y, world } });
    [this.#key, this.#destination] = [key, null];
    dialog.close();
  }
}
