/* What an object is, by the words that designers and engines use for it. docs/maps.md lists them. */
#ifndef WAYSTONE_IMPORT_CONVENTIONS_H
#define WAYSTONE_IMPORT_CONVENTIONS_H
#include "import/draft.h"
#include "import/layer.h"

/* Property names, as name_is takes them. */
#define DEFINITION_NAMES "npcdefinitionid|definitionid|monsterid|mobid|enemyid"
#define DESTINATION_MAP_NAMES "destmap|destinationmap|targetmap|tomap|exiturl|exitsceneurl"
#define DESTINATION_WORLD_NAMES "destworld|destinationworld|targetworld|toworld"
#define DESTINATION_OBJECT_NAMES "target|destination|dest|destname|targetname|targetobject|targetportal|to"
#define TILE_X_NAMES "desttilex|destinationtilex|targettilex|totilex|tilex"
#define PIXEL_X_NAMES "destpixelx|targetpixelx|pixelx"
#define PLAIN_X_NAMES "destx|destinationx|targetx|tox"
#define ROUTE_NAMES "patrol|patrolpath|patrolroute|path|route|waypoints"
#define MAIN_SPAWN_NAMES "spawn|spawnpoint|start|startpoint|startposition|playerspawn|playerstart|player|hero"

ObjectKind conventions_kind(const Draft *draft, const Layer *layer);
ObjectKind conventions_tile_layer_kind(const Layer *layer); /* OBJECT_OTHER for a plain layer. */

ObjectKind conventions_tile_kind(const json_t *properties); /* The same for a tile. */

/* What a portal leads to: a reference to an object, or a cell of an LDtk level. NULL if it names none. */
const json_t *conventions_target(const Draft *draft);

/* The arguments of Tuxemon's teleport action, "MAP,X,Y...", if a property holds one; else NULL. */
const char *conventions_teleport_action(const json_t *properties);
#endif
