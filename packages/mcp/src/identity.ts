import manifest from "../package.json" with { type: "json" };

/** How Cambium names itself to the other side, as a client and as a server. */
export const IDENTITY = { name: "cambium", version: manifest.version };
