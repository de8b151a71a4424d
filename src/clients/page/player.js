// What the player is doing: walking somewhere, picking a target, or carrying out an offer.
import { addToLog } from "./chat.js";
import { readOffers, textOf } from "./looks.js";
import { closeMenu, openMenu } from "./menu.js";
import { notify, notifyLasting, showError } from "./notices.js";
import { whyStopped } from "./obstacles.js";
import { bodyThing, thingsOnTile, tileThing } from "./things.js";

/** @import { Offer } from "./looks.js" */
/** @import { Thing } from "./things.js" */

export const DOUBLE_CLICK_MS = 400;
const LEAST_REPEAT_MS = 250;
const KEY_REACH_TILES = 8;
const AHEAD = { south: [0, 1], west: [-1, 0], east: [1, 0], north: [0, -1] };
/** @type {Record<string, string>} */
const TARGET_NAMES = { tile: "a tile", npc: "a creature", character: "a player", prop: "a thing" };

/** @param {number} ms */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Player {
  /** @type {Offer | null} The offer that waits for its target. */
  aiming = null;
  /** Called when `aiming` changes. */
  onAim = () => {};
  /** @type {{key: string, startedAt: number, isOver: boolean} | null} The last walk or targeted action. */
  #task = null;
  #lastUntargeted = { key: "", startedAt: 0 };
  /** @type {{x: number, y: number} | null} The tile that was clicked, while the walk to it lasts. */
  #goal = null;
  #client;
  #scene;

  /** @param {import("./waystone.js").Client} client @param {import("./scene.js").Scene} scene */
  constructor(client, scene) {
    this.#client = client;
    this.#scene = scene;
    scene.pick = (things) => this.#pick(things);
    client.on("world", () => this.interrupt());
    client.on("status", (status) => status === "closed" && this.interrupt());
    client.on("step", (step) => {
      if (step.movement_status !== "stepping") this.#endWalk(step);
      // One who is carried off, as on losing a fight, should not walk straight back to it.
      if (step.teleported) this.interrupt();
    });
    client.on("game_message", (data) => this.#openResultMenu(data, undefined));
  }

  /** Forgets what the player was doing, because they are doing something else. */
  interrupt() {
    this.#task = this.#goal = this.#scene.target = this.#scene.selected = null;
    this.cancel();
  }

  cancel() {
    this.#aim(null);
    closeMenu();
  }

  /** @param {Offer | null} offer */
  #aim(offer) {
    if (!offer && !this.aiming) return;
    this.aiming = offer;
    notifyLasting(offer ? `${offer.label}: pick ${TARGET_NAMES[offer.target ?? ""]}.` : "");
    this.onAim();
  }

  /** The one of some things that a click would be meant for. @param {Thing[]} things */
  #pick(things) {
    return things.find(({ kind, offers }) => (this.aiming ? kind === this.aiming.target : offers.length > 0));
  }

  /** @param {{x: number, y: number}} point In CSS pixels. */
  click(point) {
    if (!this.#client.view.me) return;
    const thing = this.#pick(this.#scene.thingsAt(point));
    if (thing) this.#choose(thing);
    else if (this.aiming) this.#aim(null);
    else this.#walkTo(this.#scene.tileAt(point));
  }

  /** What a click would do to the tile ahead, or else to the nearest thing. */
  useNearest() {
    const { view } = this.#client;
    if (!view.me) return;
    const now = () => this.#client.serverTime();
    const me = view.poseOf(view.me, now());
    const [dx, dy] = AHEAD[me.facing];
    const [x, y] = [Math.floor(me.x), Math.floor(me.y)];
    const near = [tileThing(view, x + dx, y + dy)];
    for (const { body } of this.#scene.placed) if (body !== view.me) near.push(bodyThing(view, body, now));
    for (let row = y - 2; row <= y + 2; row++) {
      for (let column = x - 2; column <= x + 2; column++) near.push(...thingsOnTile(view, column, row));
    }
    const distance = (/** @type {Thing} */ thing) =>
      Math.hypot(thing.place().x - me.x - 0.6 * dx, thing.place().y - me.y - 0.6 * dy);
    const thing = this.#pick(near.sort((a, b) => distance(a) - distance(b)));
    if (thing && distance(thing) <= KEY_REACH_TILES) this.#choose(thing);
    else notify("There is nothing near to use.");
  }

  /** Takes up one of the player's own offers. @param {Offer} offer */
  press(offer) {
    // The button may have been made anew since it was first pressed, as when its count changed.
    if (offer.target) this.#aim(JSON.stringify(this.aiming) === JSON.stringify(offer) ? null : offer);
    else void this.#perform(offer, undefined);
  }

  /** @param {Thing} thing */
  #choose(thing) {
    const offers = this.aiming ? [this.aiming] : thing.offers;
    this.cancel();
    const isPlayers = thing.kind === "character" && offers === thing.offers;
    if (offers.length === 1 && !isPlayers) return void this.#perform(offers[0], thing);
    const press = (/** @type {Offer} */ offer) => (closeMenu(), this.#perform(offer, thing));
    openMenu(
      thing.title,
      "",
      offers.map((offer) => ({ ...offer, press: () => press(offer) })),
    );
  }

  /** @param {{x: number, y: number}} goal */
  #walkTo(goal) {
    this.interrupt();
    this.#goal = this.#scene.target = goal;
    this.#client.walkTo(goal.x, goal.y, { nearest: true }).then(({ payload }) => {
      if (this.#goal !== goal || !payload?.movement_status) return;
      if (payload.movement_status !== "started") this.#endWalk(payload);
      else this.#scene.target = { x: payload.resolved_target_tile_x, y: payload.resolved_target_tile_y };
    }, showError);
  }

  /** @param {{movement_status: string, reason?: string}} end */
  #endWalk({ movement_status, reason }) {
    const why = this.#goal && movement_status !== "reached" && whyStopped(this.#client.view, this.#goal, reason);
    if (why) notify(why, "error");
    this.#goal = this.#scene.target = null;
  }

  /** @param {Offer} offer @param {Thing | undefined} thing */
  async #perform(offer, thing) {
    const task = { key: JSON.stringify([offer.name, offer.data, thing?.key]), startedAt: Date.now(), isOver: false };
    const last = thing ? this.#task : { ...this.#lastUntargeted, isOver: true };
    if (last?.key === task.key && (!last.isOver || task.startedAt - last.startedAt < DOUBLE_CLICK_MS)) return;
    // An action without a target, such as a potion, leaves a walk or a fight alone.
    if (!thing) this.#lastUntargeted = task;
    if (thing || offer.repeat) this.#task = task;
    if (thing) [this.#goal, this.#scene.target, this.#scene.selected] = [null, null, thing];
    const isWanted = () => this.#task === task && (thing?.exists() ?? true);
    do {
      try {
        const { result } = await this.#client.act(offer.name, offer.data, thing?.target);
        if (thing && offer.glyph) this.#scene.effects.throwGlyph(offer.glyph, thing.place());
        this.#showResult(result, thing);
        if (offer.repeat) await pause(LEAST_REPEAT_MS);
      } catch (/** @type {any} */ error) {
        if (offer.repeat && error.code === "cooling_down" && !error.refused) await pause(1000 * error.retryAfter);
        else {
          if (error.refused || !thing || isWanted()) this.#showFailure(error, thing);
          break;
        }
      }
    } while (offer.repeat && isWanted());
    task.isOver = true;
    if (this.#task === task) this.#scene.selected = null;
  }

  /** @param {any} error @param {Thing | undefined} thing */
  #showFailure(error, thing) {
    const place = error.code === "conflict" && !error.refused && thing?.place();
    const why = place && whyStopped(this.#client.view, { x: Math.floor(place.x), y: Math.floor(place.y) });
    if (why) notify(why, "error");
    else showError(error);
  }

  /** @param {any} result @param {Thing | undefined} thing */
  #showResult(result, thing) {
    const text = typeof result === "string" ? result : textOf(result?.text);
    if (this.#openResultMenu(result, thing) || !text) return;
    notify(text);
    addToLog(text);
  }

  /** @param {any} result @param {Thing | undefined} thing @returns {boolean} Whether it has offers. */
  #openResultMenu(result, thing) {
    const choices = readOffers(result?.actions)?.map((offer) => ({
      ...offer,
      press: () => (thing ? this.#perform(offer, thing) : (closeMenu(), this.press(offer))),
    }));
    if (choices) openMenu(textOf(result.title) || (thing?.title ?? ""), textOf(result.text), choices);
    return choices !== undefined;
  }
}
