import { type Feature, setting } from "@cambium/protocol";
import { createRunner, type Runner, shellFeature, shellSettings } from "@cambium/tools/shell";
import * as z from "zod";
import type { Services } from "../services.ts";
import type { Surroundings } from "../surroundings.ts";

/** Credentials of Cambium's that may be in the environment although this program's configuration never reads them. */
const OWN_CREDENTIAL =
  /^(CAMBIUM_\w*(KEY|TOKEN|PASSWORD|SECRET)|MATRIX_\w*(TOKEN|PASSWORD)|(TAVILY|BRAVE)\w*_API_KEY)$/;

export const settings = {
  ...shellSettings,
  hidden_variables: setting(z.array(z.string()).default([]), {
    description: "Environment variables to withhold from commands, besides Cambium's own keys and credentials.",
    merge: "add",
  }),
  passed_variables: setting(z.array(z.string()).default([]), {
    description: "Keys and credentials that commands may see after all, such as one that the project's tests need.",
    project: "never",
  }),
};

export function runner({ env, config }: Surroundings, credentialVariables: () => string[]): Runner {
  const { hidden_variables, passed_variables } = config.values;
  let own: string[] | undefined;
  function hiddenVariables(): string[] {
    own ??= Object.keys(env).filter((name) => OWN_CREDENTIAL.test(name));
    const credentials = [...own, ...credentialVariables()];
    return [...credentials.filter((name) => !passed_variables.includes(name)), ...hidden_variables];
  }
  return createRunner({ env, hiddenVariables });
}

export function features({ config, env, runner }: Services): Feature[] {
  return [shellFeature({ settings: config.values, spillDirectory: runner.scratch, env })];
}
