export { chatFeature } from "./chat-tools.ts";
export { guardByRole } from "./guard.ts";
export { type Standing, SUPERVISED_CHANNEL, standingOf } from "./standing.ts";
export { type ChatRole, createRoleStore, ROLE_TABLES, type RoleStore } from "./store.ts";
