import type { Launch } from "@cambium/protocol";
import { TOOLCHAIN_VARIABLES } from "./toolchains.ts";

const ALWAYS = new Set([
  ...TOOLCHAIN_VARIABLES,
  ..."PATH LANG LANGUAGE TZ TERM USER LOGNAME SHELL CI NO_COLOR NODE_ENV NODE_PATH PYTHONPATH".split(" "),
  ..."CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS PKG_CONFIG_PATH LD_LIBRARY_PATH MAKEFLAGS SDKROOT".split(" "),
  ..."CARGO_HOME RUSTFLAGS RUSTUP_TOOLCHAIN GOPATH GOFLAGS GOTOOLCHAIN PYENV_VERSION RBENV_VERSION".split(" "),
]);

const WITH_NETWORK = /^((https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE)$/i;

/** Only what is known to be harmless stays: a list of secrets to drop could never be complete. */
export function cleanEnvironment(
  { env, ownVariables = [] }: Launch,
  granted: { variables: readonly string[]; network: boolean },
): Record<string, string> {
  const stays = (name: string): boolean =>
    ALWAYS.has(name) ||
    name.startsWith("LC_") ||
    ownVariables.includes(name) ||
    granted.variables.includes(name) ||
    (granted.network && WITH_NETWORK.test(name));
  return Object.fromEntries(Object.entries(env).filter(([name]) => stays(name)));
}
