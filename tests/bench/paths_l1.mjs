// Times l1-path-finder on one map, for paths.py. Takes the same request as paths.c. Run with --expose-gc.
import { readFileSync } from "node:fs";
import process from "node:process";
import createPlanner from "l1-path-finder";
import ndarray from "ndarray";

const LEAST_MICROSECONDS = 50000;
const WARM_UP_MICROSECONDS = 500000;
const [SOUTH, WEST, EAST, NORTH] = [0, 1, 2, 3];

/** @param {string} file A Moving AI map. */
function readGrid(file) {
  const rows = readFileSync(file, "utf8").trimEnd().split(/\r?\n/).slice(4);
  const grid = ndarray(new Uint8Array(rows[0].length * rows.length), [rows[0].length, rows.length]);
  rows.forEach((row, y) => [...row].forEach((tile, x) => grid.set(x, y, ".GS".includes(tile) ? 0 : 1)));
  return grid;
}

function cpuMicroseconds() {
  const { user, system } = process.cpuUsage();
  return user + system;
}

function bytesInUse() {
  globalThis.gc?.();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/**
 * Writes a facing for each step between the bends, as the other two searches do, and counts them.
 * @param {number[]} bends
 * @param {Uint8Array} steps
 */
function writeSteps(bends, steps) {
  let count = 0;
  for (let i = 2; i < bends.length; i += 2) {
    const east = bends[i] - bends[i - 2];
    const south = bends[i + 1] - bends[i - 1];
    for (let left = Math.abs(east); left > 0; left--) steps[count++] = east > 0 ? EAST : WEST;
    for (let left = Math.abs(south); left > 0; left--) steps[count++] = south > 0 ? SOUTH : NORTH;
  }
  return count;
}

/** @type {{repeats: number, queries: number[][]}} */
const request = JSON.parse(readFileSync(0, "utf8"));
const reachable = request.queries.filter((query) => query[4] >= 0);
const grid = readGrid(process.argv[2]);
const steps = new Uint8Array(grid.size);

const bytesBefore = bytesInUse();
const prepareBegan = cpuMicroseconds();
const planner = createPlanner(grid);
const prepareMs = (cpuMicroseconds() - prepareBegan) / 1e3;
const bytes = bytesInUse() - bytesBefore;

/**
 * The mean time of a query, and how many paths had another length than their query says.
 * @param {number[][]} queries
 * @param {number} leastMicroseconds
 */
function measure(queries, leastMicroseconds) {
  const began = cpuMicroseconds();
  let passes = 0;
  let wrong = 0;
  do {
    wrong = 0;
    for (const query of queries) {
      /** @type {number[]} */
      const bends = [];
      planner.search(query[0], query[1], query[2], query[3], bends);
      if (writeSteps(bends, steps) !== query[4]) wrong++;
    }
    passes++;
  } while (cpuMicroseconds() - began < leastMicroseconds);
  return { microseconds: (cpuMicroseconds() - began) / passes / queries.length, wrong };
}

const sample = reachable.filter((_, index) => index % 5 === 0);
measure(sample, WARM_UP_MICROSECONDS);
const results = Array.from({ length: request.repeats }, () => measure(reachable, LEAST_MICROSECONDS));
const times = results.map((result) => result.microseconds);
const { wrong } = results[0];
process.stdout.write(JSON.stringify({ search_us: times, prepare_ms: prepareMs, bytes, wrong }));
