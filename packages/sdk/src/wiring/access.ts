import { loadConfig } from "@cambium/config";
import {
  type Access,
  type AccessOptions,
  accessSettings,
  asModelSetting,
  createAccess,
} from "@cambium/providers/access";
import type { Surroundings } from "../surroundings.ts";

export const settings = accessSettings;

export function access(surroundings: Surroundings): Access {
  return createAccess(accessOptions(surroundings));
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
