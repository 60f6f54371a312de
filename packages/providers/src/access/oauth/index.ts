export { withFileLock, writePrivateFile } from "../private-file.ts";
export { showInBrowser } from "./browser.ts";
export { listenForCallback } from "./callback.ts";
