// Where world tiles lie on the canvas.

/** @typedef {{x: number, y: number}} Point */

export class Camera {
  /** The canvas's corner, in canvas pixels from tile 0,0. */
  left = 0;
  top = 0;
  tilePx = 48;
  /** How far one tile to the east, and then one to the south, lead across and down the canvas, in units of tilePx. */
  axes = [1, 0, 0, 1];

  /** @param {Point} middle In world tiles. @param {HTMLCanvasElement} canvas */
  centerOn(middle, { width, height }) {
    const { x, y } = this.toCanvas(middle.x, middle.y);
    this.left += Math.round(x - width / 2);
    this.top += Math.round(y - height / 2);
  }

  /** @param {number} x @param {number} y In world tiles. @returns {Point} In whole canvas pixels. */
  toCanvas(x, y) {
    const { axes, tilePx } = this;
    return {
      x: Math.round((x * axes[0] + y * axes[2]) * tilePx - this.left),
      y: Math.round((x * axes[1] + y * axes[3]) * tilePx - this.top),
    };
  }

  /** @param {number} x @param {number} y In canvas pixels. @returns {Point} */
  tileAt(x, y) {
    const [a, b, c, d] = this.axes;
    const scale = (a * d - b * c) * this.tilePx;
    const [across, down] = [x + this.left, y + this.top];
    return { x: Math.floor((across * d - down * c) / scale), y: Math.floor((down * a - across * b) / scale) };
  }

  /** @param {HTMLCanvasElement} canvas @returns {import("./art.js").Rect} */
  visibleTiles({ width, height }) {
    const corners = [this.tileAt(0, 0), this.tileAt(width, 0), this.tileAt(0, height), this.tileAt(width, height)];
    const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
    const [x, y] = [Math.min(...xs), Math.min(...ys)];
    return { x, y, width: Math.max(...xs) + 1 - x, height: Math.max(...ys) + 1 - y };
  }

  /**
   * Makes the context count in tiles from a near one: a canvas's own floats are too coarse far from 0,0.
   * @param {CanvasRenderingContext2D} context @param {Point} origin
   */
  countInTiles(context, origin) {
    const [a, b, c, d] = this.axes.map((part) => part * this.tilePx);
    const { x, y } = this.toCanvas(origin.x, origin.y);
    context.setTransform(a, b, c, d, x, y);
  }
}
