// Where to draw a body that is heard of step by step: on its way along the tiles that it has really entered.

/** A little longer than the steps take, so that a walk does not stutter when its next step is a little late. */
const SLACK = 1.05;

export class StepGlide {
  /** @type {{x: number, y: number, length: number}[]} Each with the length of the way from it to the end. */
  #points = [];
  #startedAt = 0;
  #seconds = 1;

  /** @param {number} time */
  #lengthLeft(time) {
    return (this.#points[0]?.length ?? 0) * Math.min(1, 1 - (time - this.#startedAt) / this.#seconds);
  }

  /** @param {number} time @returns {{x: number, y: number} | undefined} Undefined once it has arrived. */
  at(time) {
    const left = this.#lengthLeft(time);
    if (left <= 0) return undefined;
    const index = this.#points.findIndex(({ length }) => length < left);
    const [from, to] = [this.#points[index - 1], this.#points[index]];
    const part = (left - to.length) / (from.length - to.length);
    return { x: to.x + (from.x - to.x) * part, y: to.y + (from.y - to.y) * part };
  }

  /**
   * @param {{x: number, y: number}} from @param {{x: number, y: number}} to @param {number} time
   * @param {number} tilesPerTick @param {number} tickSeconds @returns {number} How many tiles are now left to glide.
   */
  addStep(from, to, time, tilesPerTick, tickSeconds) {
    const left = this.#lengthLeft(time);
    const way = [this.at(time) ?? from, ...this.#points.filter(({ length }) => length < left), to];
    let length = 0;
    this.#points = [];
    for (let index = way.length - 1; index >= 0; index--) {
      const { x, y } = way[index];
      length += Math.hypot(x - (way[index + 1]?.x ?? x), y - (way[index + 1]?.y ?? y));
      this.#points.unshift({ x, y, length });
    }
    // At a speed such as 1.5 the ticks bring unequal numbers of steps, which a little more lag evens out.
    const isEven = Number.isInteger(tilesPerTick) || Number.isInteger(1 / tilesPerTick);
    const ticks = Math.min(length / tilesPerTick, Math.max(1, 1 / tilesPerTick) + (isEven ? 0 : 0.5));
    [this.#startedAt, this.#seconds] = [time, ticks * Math.min(1, tickSeconds * SLACK)];
    return length;
  }
}
