export { addModels, bootstrap, type Finding, type Installation, survey } from "./bootstrap.ts";
export { type Draft, stated } from "./draft.ts";
export type { Program } from "./objects.ts";
export { loadProfile, type Profile, type ProfileOptions, parseShare } from "./profile.ts";
export { checkNewAgent, createAgent, updateAgent } from "./save.ts";
export { setValue } from "./set.ts";
