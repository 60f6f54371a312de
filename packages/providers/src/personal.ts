import { CambiumError, type ModelRef, messageOf, type SessionContext } from "@cambium/protocol";
import type { Endpoints } from "./endpoints.ts";

/** Appended by the gate, to the top session, when it lets a call read a personal path. */
const PERSONAL_DATA = "personal_data";
const LOCAL_BY_DEFAULT: ModelRef = { provider: "ollama", model: "" };

/** The model that a session may not leave, or `undefined` while it may use any. */
export type Confinement = (session: SessionContext, signal: AbortSignal) => Promise<ModelRef | undefined>;

export function createConfinement(endpoints: Endpoints): Confinement {
  const { model_map, local_models } = endpoints.settings;
  const active = model_map.cloud !== undefined && (model_map.local !== undefined || local_models.length > 0);
  let local: ModelRef | undefined;

  return async (session, signal) => {
    if (!active || !holdsPersonalData(session)) return undefined;
    local ??= await (model_map.local
      ? endpoints.resolve(model_map.local, LOCAL_BY_DEFAULT)
      : firstInstalled(local_models, endpoints, signal));
    const { model } = session.state.settings;
    return model.provider === local.provider ? { ...model, model: local.model } : local;
  };
}

/** Text passes freely between a session and its children, so what one has read, all have. */
function holdsPersonalData(session: SessionContext | undefined): boolean {
  return session !== undefined && (PERSONAL_DATA in session.state.facts || holdsPersonalData(session.parent));
}

async function firstInstalled(names: readonly string[], endpoints: Endpoints, signal: AbortSignal): Promise<ModelRef> {
  let problem = "none of local_models is installed";
  for (const name of names) {
    const candidate = await endpoints.resolve(name, LOCAL_BY_DEFAULT);
    try {
      const listed = await endpoints.catalogue(await endpoints.connect(candidate, { signal }), signal);
      if (listed.some(({ id }) => id === candidate.model || id === `${candidate.model}:latest`)) return candidate;
    } catch (error) {
      signal.throwIfAborted();
      problem = `${candidate.provider} did not list its models (${messageOf(error)})`;
    }
  }
  const what = `This conversation has read a personal path and may go only to a local model, but ${problem}.`;
  throw new CambiumError("config", `${what} Nothing was sent. Install one of them, or set model_map.local.`);
}
