import { heartbeatSettings, queueSettings, roleSettings, schedulerSettings } from "@cambium/dispatch/settings";
import { isolationSettings } from "@cambium/tools/isolation/settings";

/** Every start of Cambium reads these, so they come from exports that hold nothing but schemas. */
export const settings = {
  ...queueSettings,
  ...schedulerSettings,
  ...heartbeatSettings,
  ...roleSettings,
  ...isolationSettings,
};
