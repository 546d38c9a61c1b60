/** @file Runs the modules that the server has joined into one script. See server/net/page_join.h. */

/** @typedef {(load: (path: string) => Promise<object>) => Promise<object>} Module It returns its exports. */

/**
 * The page and its workers share the script, so that it is fetched once.
 * @param {Record<string, Module>} modules By their paths.
 */
export function start(modules) {
  /** @type {Map<string, Promise<object>>} */
  const loaded = new Map();
  /** @type {(path: string, from: string) => Promise<object>} */
  const load = (path, from) => {
    const name = new URL(path, `file:///${from}`).pathname.slice(1);
    const exports = loaded.get(name) ?? modules[name]((other) => load(other, name));
    loaded.set(name, exports);
    return exports;
  };
  return load("document" in self ? "main.js" : "link/worker.js", "");
}
