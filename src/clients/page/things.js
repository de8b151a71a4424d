// What a player can aim at: bodies, props, tiles and a map's objects, each with the actions that it offers.
import { labelFor, lookOf, readOffers } from "./looks.js";

/** @import { Offer } from "./looks.js" */
/** @import { Body, MapObject, Prop, Target, View } from "./waystone.js" */

/**
 * @typedef {object} Thing
 * @property {"npc" | "character" | "prop" | "tile" | "object"} kind
 * @property {string} key The same for as long as it is the same thing.
 * @property {Target} target
 * @property {string} title
 * @property {Offer[]} offers
 * @property {() => {x: number, y: number}} place Its middle, in world tiles.
 * @property {() => boolean} exists
 */

const USE = readOffers(["use"]) ?? [];
const MAX_USABLE_TILES = 4;

/** @param {number} x @param {number} y */
const middleOf = (x, y) => () => ({ x: x + 0.5, y: y + 0.5 });

/** Whether one of the object's own tiles is this one. @param {MapObject} object @param {number} x @param {number} y */
export function covers({ world_tile_x: left, world_tile_y: top, width, height, mask }, x, y) {
  if (x < left || y < top || x >= left + width || y >= top + height) return false;
  const bit = (y - top) * width + x - left;
  const group = Math.floor(bit / 24);
  return (
    mask === null || Boolean((atob(mask.slice(4 * group, 4 * group + 4)).charCodeAt((bit % 24) >> 3) >> (bit & 7)) & 1)
  );
}

/** @param {View} view @param {Body} body @param {() => number} now @returns {Thing} */
export function bodyThing(view, body, now) {
  const kind = body.isNpc ? "npc" : "character";
  return {
    kind,
    key: `${kind} ${body.id}`,
    target: body,
    title: body.display_name,
    offers: lookOf(body.metadata).offers ?? (body.isNpc ? USE : []),
    place: () => view.poseOf(body, now()),
    exists: () => (body.isNpc ? view.npcs : view.characters).get(body.id) === body,
  };
}

/** @param {View} view @param {Prop} prop @returns {Thing} */
export function propThing(view, prop) {
  const { label, offers = [] } = lookOf(prop.metadata);
  return {
    kind: "prop",
    key: `prop ${prop.prop_id}`,
    target: prop,
    title: label || labelFor(prop.type ?? ""),
    offers,
    place: middleOf(prop.world_tile_x, prop.world_tile_y),
    exists: () => view.props.has(prop.prop_id),
  };
}

/** @param {View} view @param {number} x @param {number} y @returns {Thing} */
export function tileThing({ world }, x, y) {
  const terrain = world?.terrainAt(x, y) ?? "";
  const { label, offers = [] } = lookOf(world?.terrains.get(terrain)?.metadata);
  return {
    kind: "tile",
    key: `tile ${x},${y}`,
    target: { world_tile_x: x, world_tile_y: y },
    title: label || labelFor(terrain),
    offers,
    place: middleOf(x, y),
    exists: () => world?.terrainAt(x, y) === terrain,
  };
}

/** Props come first, and the tile itself last. @param {View} view @param {number} x @param {number} y @returns {Thing[]} */
export function thingsOnTile(view, x, y) {
  const props = [...view.props.values()].filter((prop) => prop.world_tile_x === x && prop.world_tile_y === y);
  // Maps are full of markers and zones, where a click means to walk.
  const objects = (view.world?.description.objects ?? []).filter(
    (object) =>
      object.kind === "other" &&
      object.width * object.height <= MAX_USABLE_TILES &&
      covers(object, x, y) &&
      Object.keys(object.properties).length > 0,
  );
  return [
    ...props.map((prop) => propThing(view, prop)),
    ...objects.map(({ name }) => ({
      kind: /** @type {const} */ ("object"),
      key: `object ${name}`,
      target: { object: name },
      title: labelFor(name),
      offers: USE,
      place: middleOf(x, y),
      exists: () => true,
    })),
    tileThing(view, x, y),
  ];
}
