import { heartbeatSettings, queueSettings, schedulerSettings } from "@cambium/dispatch/settings";

/** Every start of Cambium reads these, so they come from exports that hold nothing but schemas. */
export const settings = {
  ...queueSettings,
  ...schedulerSettings,
  ...heartbeatSettings,
};
