// A character or an NPC that is in view.

/** @import { Facing } from "./types.js" */

/** With movement records, its tile is that of the last record: draw it where Client.poseOf says. */
export class Body {
  display_name = "";
  /** @type {string | null} */
  map_id = null;
  world_tile_x = 0;
  world_tile_y = 0;
  /** @type {Facing} */
  facing = "south";
  /** @type {Record<string, any>} */
  metadata = {};
  movement = "walk";
  speed = 1;
  /** Only ever true of your own character. */
  hidden = false;
  /** @type {string | undefined} An NPC's. */
  definition_id;
  /** @type {string | undefined} An NPC's. */
  current_state;
  /** @type {number | undefined} */
  record_id;

  /** @param {string} id @param {boolean} isNpc */
  constructor(id, isNpc) {
    this.id = id;
    this.isNpc = isNpc;
  }
}
