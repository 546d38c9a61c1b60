export * from "./support/browser.js";
export * from "./support/looking.js";
export * from "./support/programs.js";
export * from "./support/working.js";
