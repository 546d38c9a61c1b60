/** @file Keeps requests from piling up while their subject changes faster than they are answered. */

/**
 * Returns a function that runs `task`. Calls during a run, or the rest after it, make one more run.
 * @param {() => Promise<unknown>} task
 * @param {(tookMs: number) => number} restMs
 */
export function newestOnly(task, restMs) {
  let [isRunning, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    while (isWanted) {
      isWanted = false;
      const start = performance.now();
      await task();
      await new Promise((resolve) => setTimeout(resolve, restMs(performance.now() - start)));
    }
    isRunning = false;
  };
}
