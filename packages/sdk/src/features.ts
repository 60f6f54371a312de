import type { Feature } from "@cambium/protocol";
import type { Services } from "./services.ts";
import * as agents from "./wiring/agents.ts";
import * as audit from "./wiring/audit.ts";
import * as context from "./wiring/context.ts";
import * as files from "./wiring/files.ts";
import * as hooks from "./wiring/hooks.ts";
import * as instructions from "./wiring/instructions.ts";
import * as jobs from "./wiring/jobs.ts";
import * as js from "./wiring/js.ts";
import * as mcp from "./wiring/mcp.ts";
import * as provider from "./wiring/provider.ts";
import * as remote from "./wiring/remote.ts";
import * as sessions from "./wiring/sessions.ts";
import * as shell from "./wiring/shell.ts";
import * as terminal from "./wiring/terminal.ts";
import * as undo from "./wiring/undo.ts";
import * as web from "./wiring/web.ts";

// In the order in which their hooks run: the model is settled before the context is fitted to it.
// What a `turn_end` hook changes belongs to the turn, so it runs before undo's closing snapshot.
const AREAS = [
  provider,
  files,
  shell,
  instructions,
  mcp,
  context,
  js,
  web,
  hooks,
  undo,
  audit,
  jobs,
  sessions,
  agents,
  terminal,
  remote,
];

export async function featuresOf(services: Services): Promise<Feature[]> {
  const built = await Promise.all(AREAS.map((area) => area.features(services, () => all)));
  const all: Feature[] = [...built.flat(), services.policy.feature, ...(services.options.features ?? [])];
  return all;
}
