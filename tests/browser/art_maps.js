// Small maps for art.test.js, each with one kind of thing that Tiled draws.

export const IMAGES = { "tiles.png": [64, 16], "trees.png": [64, 48], "spaced.png": [38, 20], "low.png": [64, 8] };
const [FLIP_X, FLIP_Y, TURN] = [2 ** 31, 2 ** 30, 2 ** 29];
const ALL_FLIPS = [0, 1, 2, 3, 4, 5, 6, 7].map((flips) => flips * TURN);

function sheet(firstgid, image, tilewidth, tileheight, fields) {
  const [imagewidth, imageheight] = IMAGES[image];
  return { firstgid, name: image, image, imagewidth, imageheight, tilewidth, tileheight, ...fields };
}

/** Gids 1 to 4 fill a cell, and 5 and 6 are two cells wide and three high. */
const SHEETS = [sheet(1, "tiles.png", 16, 16), sheet(5, "trees.png", 32, 48)];
const LAYER = { name: "layer", visible: true, opacity: 1, x: 0, y: 0 };

/** Rows are separated by spaces. A digit is a gid, and a full stop an empty cell. */
export function tiles(rows, fields) {
  const lines = rows.split(" ");
  const data = [...lines.join("")].map((cell) => Number(cell) || 0);
  return { ...LAYER, type: "tilelayer", width: lines[0].length, height: lines.length, data, ...fields };
}

const objects = (list, fields) => ({
  ...LAYER,
  type: "objectgroup",
  draworder: "topdown",
  objects: list.map((one, index) => ({ id: index + 1, visible: true, gid: 5, width: 32, height: 48, ...one })),
  ...fields,
});
const image = (name, fields) => ({ ...LAYER, type: "imagelayer", image: name, ...fields });

function copies(gid, name, columns, rows) {
  const [width, height] = IMAGES[name];
  const place = (_, at) => ({
    gid,
    width,
    height,
    x: (at % columns) * width,
    y: Math.floor(at / columns + 1) * height,
  });
  return objects(Array.from({ length: columns * rows }, place));
}

export function tiledMap(layers, fields) {
  const { width = 12, height = 10 } = layers.find((layer) => layer.data) ?? {};
  const grid = { width, height, tilewidth: 16, tileheight: 16 };
  return { type: "map", orientation: "orthogonal", ...grid, tilesets: SHEETS, layers, ...fields };
}

const filled = (gid, fields) => tiles(Array(10).fill(`${gid}`.repeat(12)).join(" "), fields);
/** It crosses the borders of the squares in which the page paints. */
const WOOD = Array.from({ length: 10 }, (_, y) => (y % 3 ? "565.1.566.52" : ".6.5565..65.")).join(" ");
const ISOMETRIC = { orientation: "isometric", tilewidth: 32 };
const chunk = (x, y) => ({ x, y, width: 16, height: 16, data: Array.from({ length: 256 }, (_, at) => at % 7) });
const FRAMES = [1, 2, 3].map((tileid) => ({ tileid, duration: 100 * tileid }));

export const SCENES = {
  "flipped tiles": {
    map: tiledMap([
      tiles("........ ........ ........ ........", {
        data: [...ALL_FLIPS.map((flips) => flips + 2), ...Array(16).fill(0), ...ALL_FLIPS.map((flips) => flips + 5)],
      }),
    ]),
    views: [{}, { zoom: 3 }],
  },
  "margins, offsets and a transparent colour": {
    map: tiledMap([filled(1), tiles(WOOD.replaceAll("6", "."), { offsetx: 5, offsety: 3 })], {
      tilesets: [
        SHEETS[0],
        sheet(5, "spaced.png", 16, 16, {
          margin: 2,
          spacing: 2,
          tileoffset: { x: -7, y: 4 },
          transparentcolor: "#ff00ff",
        }),
      ],
    }),
  },
  ...Object.fromEntries(
    ["right-down", "right-up", "left-down", "left-up"].map((renderorder) => [
      `large tiles in the order ${renderorder}`,
      { map: tiledMap([tiles(WOOD)], { renderorder }) },
    ]),
  ),
  "an infinite map": {
    map: tiledMap([{ ...LAYER, type: "tilelayer", chunks: [chunk(-16, -16), chunk(0, -16), chunk(0, 0)] }], {
      infinite: true,
    }),
    corner: [-256, -256],
  },
  "tiles that are not square": {
    map: tiledMap([filled(2), tiles(WOOD)], { tileheight: 8, tilesets: [sheet(1, "low.png", 16, 8), SHEETS[1]] }),
  },
  "tints, opacity, groups and the background": {
    map: tiledMap(
      [
        tiles(WOOD, { tintcolor: "#ff8020" }),
        {
          ...LAYER,
          type: "group",
          opacity: 0.5,
          tintcolor: "#80ffff",
          layers: [tiles(WOOD.replaceAll("5", "3"), { tintcolor: "#ffff40" })],
        },
        filled(4, { visible: false }),
      ],
      { backgroundcolor: "#203040" },
    ),
    background: "#203040",
  },
  "layers whose names suggest another order": {
    map: tiledMap([
      filled(1),
      filled(2, { name: "overlay" }),
      filled(3, { name: "Path" }),
      tiles(WOOD, { name: "above" }),
    ]),
  },
  "tile objects": {
    map: tiledMap([
      filled(1),
      objects([
        { x: 120, y: 150 },
        { x: 110, y: 140, gid: 6 + FLIP_X },
        { x: 10, y: 100, gid: 5 + FLIP_Y, width: 64, height: 96 },
        { x: 100, y: 20, rotation: 90 },
        { x: 0, y: 160, visible: false },
      ]),
      objects(
        [
          { x: 50, y: 150 },
          { x: 40, y: 140 },
        ],
        { draworder: "index", offsetx: 3, tintcolor: "#4080ff" },
      ),
    ]),
  },
  "nothing but objects from a collection of images": {
    map: tiledMap(
      [
        objects([
          { x: 60, y: 60, gid: 1, width: 64, height: 16 },
          { x: 70, y: 70, gid: 8, width: 64 },
        ]),
      ],
      {
        tilesets: [
          {
            ...{ firstgid: 1, name: "things", tilewidth: 64, tileheight: 48, objectalignment: "center" },
            tiles: [
              { id: 0, image: "tiles.png" },
              { id: 7, image: "trees.png" },
            ],
          },
        ],
      },
    ),
  },
  "image layers": {
    map: tiledMap([
      image("spaced.png", { repeatx: true, repeaty: true }),
      tiles(WOOD.replaceAll("5", ".")),
      image("trees.png", { opacity: 0.5 }),
      image("low.png", { repeatx: true }),
    ]),
    // tmxrasterizer 1.8 leaves out a layer that repeats, so it gets each copy as an object.
    reference: tiledMap(
      [
        copies(7, "spaced.png", 6, 8),
        tiles(WOOD.replaceAll("5", ".")),
        image("trees.png", { opacity: 0.5 }),
        copies(8, "low.png", 3, 1),
      ],
      { tilesets: [...SHEETS, sheet(7, "spaced.png", 38, 20), sheet(8, "low.png", 64, 8)] },
    ),
    views: [{}, { zoom: 2 }],
  },
  animations: {
    map: tiledMap([filled(1), objects([{ x: 8, y: 40, gid: 1, width: 32, height: 32 }])], {
      tilesets: [sheet(1, "tiles.png", 16, 16, { tiles: [{ id: 0, animation: FRAMES }] })],
    }),
    views: [0, 150, 450, 650].map((ms) => ({ ms })),
  },
  "an isometric map": {
    map: tiledMap(
      [
        image("trees.png"),
        tiles(WOOD),
        objects([
          { x: 48, y: 32 },
          { x: 40, y: 24, gid: 6 },
        ]),
      ],
      ISOMETRIC,
    ),
    corner: [-160, 0],
  },
};

const placed = (x, y, tile, f = 0) => ({ px: [x, y], src: [tile * 16, 0], f });
const ldtkLayer = (gridTiles) => ({
  __type: "Tiles",
  __identifier: "art",
  __gridSize: 16,
  __tilesetDefUid: 1,
  gridTiles,
});

/** A cell with two tiles, a flipped tile, and above them a tile that is off the grid. */
export const LDTK_PROJECT = {
  jsonVersion: "1.5.3",
  defaultGridSize: 16,
  defs: { layers: [], entities: [], tilesets: [{ uid: 1, relPath: "tiles.png", tileGridSize: 16 }] },
  levels: [
    {
      ...{ identifier: "one", pxWid: 48, pxHei: 32, __bgColor: "#203040" },
      layerInstances: [
        ldtkLayer([placed(5, 9, 3, 2)]),
        ldtkLayer([placed(0, 0, 0), placed(0, 0, 1), placed(32, 16, 2, 1)]),
      ],
    },
  ],
};
export const LDTK_AS_TILED = tiledMap([
  tiles("... ...", { data: [1, 0, 0, 0, 0, 3 + FLIP_X] }),
  tiles("2.. ..."),
  objects([{ x: 5, y: 25, gid: 4 + FLIP_Y, width: 16, height: 16 }]),
]);
