// Waiting between tries.

/** Ends early when the signal aborts. @param {number} seconds @param {AbortSignal} signal @returns {Promise<void>} */
export function sleep(seconds, signal) {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, signal.aborted ? 0 : seconds * 1000);
    signal.addEventListener("abort", end);
  });
}

/** Jittered, so that a restarted server's clients do not return at once. @param {number} failures */
export const backOffSeconds = (failures) => Math.min(5, 0.1 * 2 ** failures) * (0.5 + Math.random() / 2);
