import { heartbeatSettings, queueSettings, roleSettings, schedulerSettings } from "@cambium/dispatch/settings";
import { httpSettings } from "@cambium/http/settings";
import { matrixSettings } from "@cambium/matrix/settings";
import { setting } from "@cambium/protocol";
import { isolationSettings } from "@cambium/tools/isolation/settings";
import * as z from "zod";

/** Every start of Cambium reads these, so they come from exports that hold nothing but schemas. */
export const settings = {
  ...queueSettings,
  ...matrixSettings,
  ...schedulerSettings,
  ...heartbeatSettings,
  ...roleSettings,
  ...isolationSettings,
  ...httpSettings,
  log_level: setting(z.enum(["trace", "debug", "info", "warn", "error", "fatal", "silent"]).default("info"), {
    description: "How much cambium-bot logs. While a person chats on its console, the default is warn.",
  }),
};
