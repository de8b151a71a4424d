// The replay's controls, and the moment that they choose.
import { byId, SERVER_URL } from "./dom.js";

const slider = byId("replay-time", HTMLInputElement);
const playButton = byId("replay-play", HTMLButtonElement);
const localTime = () => performance.now() / 1000;

export class Timeline {
  /** @type {number | null} The moment replayed, in Unix seconds; null for live. */
  time = null;
  isPlaying = false;
  /** The moment at the slider's right end. It stays put during a replay, so that a paused one does too. */
  #end = 0;
  #advancedAt = 0;
  /** @type {number | null} The server's time less this page's. */
  #offset = null;
  #onSeek;

  /** @param {() => void} onSeek */
  constructor(onSeek) {
    this.#onSeek = onSeek;
    slider.addEventListener("input", () => {
      if (this.time === null) this.#end = this.now();
      this.seek(slider.valueAsNumber < 0 ? this.#end + slider.valueAsNumber : null);
    });
    playButton.addEventListener("click", () => this.#setPlaying(!this.isPlaying));
    byId("replay-live").addEventListener("click", () => this.seek(null));
  }

  /** The server's time. The browser's own clock may be anything. */
  now() {
    return localTime() + (this.#offset ?? 0);
  }

  /** An answer's date is rounded down to a second, so the latest-looking of many is the closest. */
  async readServerClock() {
    const answer = await fetch(`${SERVER_URL}healthz`, { cache: "no-store", signal: AbortSignal.timeout(5000) });
    const offset = Date.parse(answer.headers.get("Date") ?? Date()) / 1000 - localTime();
    if (this.#offset === null || offset > this.#offset || offset < this.#offset - 10) this.#offset = offset;
  }

  /** @param {number | null} time */
  seek(time) {
    this.time = time;
    this.#setPlaying(false);
    playButton.disabled = time === null;
    byId("replay-live").setAttribute("aria-pressed", String(time === null));
    if (time === null) slider.valueAsNumber = 0;
    this.#onSeek();
  }

  /** @param {boolean} isPlaying */
  #setPlaying(isPlaying) {
    this.isPlaying = isPlaying;
    playButton.textContent = isPlaying ? "Pause" : "Play";
  }

  /** Once a frame. @param {boolean} isLoaded Whether the moment could be shown. */
  advance(isLoaded) {
    const seconds = Math.min(0.25, localTime() - this.#advancedAt);
    this.#advancedAt = localTime();
    if (this.time !== null && this.isPlaying && isLoaded) {
      this.time += seconds;
      this.#end = Math.max(this.#end, Math.min(this.now(), this.time + 1));
      slider.valueAsNumber = this.time - this.#end;
      if (this.time >= this.now()) this.seek(null);
    }
    byId("replay-label").textContent = new Date((this.time ?? this.now()) * 1000).toLocaleTimeString();
  }
}
