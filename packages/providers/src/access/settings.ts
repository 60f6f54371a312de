import { CambiumError, type SettingsOf, setting } from "@cambium/protocol";
import * as z from "zod";

const text = (): z.ZodOptional<z.ZodNullable<z.ZodString>> => z.string().nullish();

export const accessSettings = {
  provider: setting(z.string('expected a name such as "openai", with model and base_url beside it').nullish(), {
    description: "Who serves the model. By default, the provider whose key is at hand.",
  }),
  model: setting(text(), {
    description: "The model's id. By default, the provider's usual one.",
    project: "free",
    belongsTo: "provider",
  }),
  base_url: setting(text(), {
    description: "The endpoint of `provider`, in place of its usual one.",
    belongsTo: "provider",
  }),
  api_key: setting(text(), {
    description: "The key for `provider`, or `$NAME` of a variable.",
    secret: true,
    belongsTo: "provider",
  }),
  providers_file: setting(text(), {
    description: "Providers, endpoints and keys. By default `providers.json` beside the user's configuration.",
    project: "never",
    paths: true,
  }),
  route_file: setting(text(), {
    description: "The route table. By default `route` beside the user's configuration.",
    project: "never",
    paths: true,
  }),
};

export type AccessSettings = Partial<SettingsOf<typeof accessSettings>>;

export type Environment = Readonly<Record<string, string | undefined>>;

export interface AccessOptions {
  /** Without the flags, which `select` takes. */
  settings: AccessSettings;
  env: Environment;
  /** Left out, nothing is read from the user's home. */
  dirs?: { config: string; data: string } | undefined;
  /** The settings that were read from a file. A provider's own variables, such as `OPENAI_MODEL`, outrank these. */
  fromFile?: readonly string[] | undefined;
  /** Given when an untrusted project set `model`. It finds the value replaced, which alone may decide the provider. */
  replacedModel?: (() => Promise<string | null | undefined>) | undefined;
  /** What `pname()` rules are compared with. By default, the name of the running script. */
  program?: string | undefined;
}

/** A variable that is exported empty, or a key set to `null`, counts as not set. */
export function given(value: string | null | undefined): string | undefined {
  return value?.trim() || undefined;
}

/** For what writes to the user's folders. */
export function homeOf({ dirs }: AccessOptions): NonNullable<AccessOptions["dirs"]> {
  if (dirs) return dirs;
  throw new CambiumError("config", "There is no home to keep providers and credentials in. Give `dirs`.");
}
