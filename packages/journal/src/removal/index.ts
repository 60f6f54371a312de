export { familyOf, idleSessions } from "./family.ts";
export { removeSessions } from "./remove.ts";
export { scrub } from "./scrub.ts";
