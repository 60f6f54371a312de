import { loadConfig } from "@cambium/config";
import type { ModelRef, Provider } from "@cambium/protocol";
import {
  type Access,
  type AccessOptions,
  accessSettings,
  asModelSetting,
  createAccess,
} from "@cambium/providers/access";
import type { Surroundings } from "../surroundings.ts";

export const settings = accessSettings;

export function access(surroundings: Surroundings, supplied?: Provider): Access {
  const access = createAccess(accessOptions(surroundings));
  return supplied ? { ...access, select: selectAsNamed } : access;
}

/** A provider that the embedding program supplies has model names of its own, and needs no endpoint or key. */
async function selectAsNamed({ flags, saved }: Parameters<Access["select"]>[0] = {}): Promise<ModelRef> {
  return { provider: flags?.provider ?? saved?.provider ?? "custom", model: flags?.model ?? saved?.model ?? "custom" };
}

export function accessOptions({ config, env, dirs, cwd }: Surroundings): AccessOptions {
  const { values, sources, userFile, project } = config;
  const cloud = asModelSetting(values.model_map.cloud, values.provider);
  const fromFile = [...sources].flatMap(([key, source]) =>
    source === userFile || source === project?.file ? [key] : [],
  );
  const untrusted = project && !project.trusted && sources.get("model") === project.file;
  const usersModel = async (): Promise<string | null | undefined> =>
    (await loadConfig(settings, { cwd, env, file: userFile })).values.model ?? cloud;
  return {
    settings: { ...values, model: values.model ?? cloud },
    env,
    dirs,
    fromFile: values.model ? fromFile : [...fromFile, "model"],
    replacedModel: untrusted ? usersModel : undefined,
  };
}
