import { fileURLToPath } from "node:url";
import type { Program } from "@cambium/agentfs/authoring";

/** What the tree's executables start. Every chunk of the bundle lies in dist/, beside bin/. */
export const THIS_PROGRAM: Program = [process.execPath, fileURLToPath(new URL("../bin/cambium.js", import.meta.url))];
