/** How Cambium names itself to the other side, as a client and as a server. */
export const IDENTITY = { name: "cambium", version: "0.1.0" };
