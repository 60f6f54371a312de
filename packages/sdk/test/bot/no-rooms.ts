import type { Rooms } from "@cambium/jobs";

/** Lets a bot without Matrix run jobs. */
export const NO_ROOMS: Rooms = {
  doerOf: async () => undefined,
  find: () => Promise.reject(),
  sidebarOf: () => undefined,
  intakeOf: () => undefined,
  load: () => ({ active: 0, limit: Infinity }),
  external: () => [],
  observe: async () => {},
};
