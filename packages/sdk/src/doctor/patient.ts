import type { Commands } from "@cambium/commands";
import type { Venue } from "@cambium/policy";
import type { Services } from "../services.ts";

/** What `doctor` looks at. Outside a session the services have a journal in memory, so that nothing is created. */
export interface Patient {
  services: Services;
  commands: Commands;
  venue: Venue;
  /** Why the configuration could not be read. The services then run on the defaults. */
  broken?: unknown;
}
