import { parseArgs } from "node:util";
import { type Auth, type AuthMethod, openAuth, type SlotStatus } from "@cambium/providers/access";
import { accessOptions } from "@cambium/sdk/program";
import { EXIT_CODES, UsageError } from "../exit.ts";
import { surroundingsOf } from "../start.ts";
import { terminalDialog } from "./auth/dialog.ts";
import { list, say } from "./auth/output.ts";

const USAGE = `Usage: cambium auth login PROVIDER [--slot NAME] [--api-key | --browser | --device] [--no-open]
       cambium auth logout PROVIDER [--slot NAME]
       cambium auth status [PROVIDER] [--output json]
       cambium auth methods [PROVIDER] [--output json]

login stores a credential that only you can read. It asks for an API key without
showing it, or reads one from stdin. --no-open leaves the browser to you.
A slot other than "default" is used by the routes that name it with key(NAME).
status PROVIDER exits with 1 if that provider has no usable credential.
Each takes --config FILE.
`;

const FLOWS: Record<AuthMethod, string> = {
  api_key: "prompt or stdin",
  browser: "OAuth with PKCE",
  device: "OAuth device code",
};

const STATES: Record<SlotStatus["state"], string> = {
  api_key: "API key",
  oauth: "signed in",
  expired: "sign-in ended",
  unconfigured: "not configured",
  keyless: "no key needed",
  unreadable: "error",
};

export async function run(args: string[]): Promise<number> {
  const [flag, text] = [{ type: "boolean" }, { type: "string" }] as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      slot: text,
      "api-key": flag,
      browser: flag,
      device: flag,
      "no-open": flag,
      output: text,
      config: text,
      help: { ...flag, short: "h" },
    },
  });
  const [action = "status", provider, ...extra] = positionals;
  if (values.help) return say(USAGE);
  if (extra.length > 0)
    throw new UsageError(
      'A key on the command line stays in your shell\'s history. Run "cambium auth login PROVIDER" and paste it, or pipe it in.',
    );
  const auth = await openAuth(accessOptions(await surroundingsOf({ config: values.config })));
  const named = (): string => {
    if (provider) return provider;
    throw new UsageError(`Name a provider: cambium auth ${action} ${auth.providers().join("|")}.`);
  };

  switch (action) {
    case "login": {
      const chosen = { api_key: values["api-key"], browser: values.browser, device: values.device };
      const [method, other] = (["api_key", "browser", "device"] as const).filter((each) => chosen[each]);
      if (other) throw new UsageError("Give one of --api-key, --browser and --device.");
      return login(auth, { provider: named(), slot: values.slot, method }, !values["no-open"]);
    }
    case "logout":
      return logout(auth, named(), values.slot);
    case "status":
      return status(auth, provider, values.slot, values.output);
    case "methods": {
      const offered = (provider ? [provider] : auth.providers()).map(auth.methods);
      const rows = offered.flatMap(({ methods, ...rest }) => methods.map((method) => ({ ...rest, method })));
      return list(values.output, rows, ["PROVIDER", "METHOD", "FLOW", "SLOTS"], (row) => [
        row.provider,
        row.method,
        FLOWS[row.method],
        row.slots.join(", "),
      ]);
    }
    default:
      throw new UsageError('cambium auth takes login, logout, status or methods. Run "cambium auth --help".');
  }
}

async function login(
  auth: Auth,
  request: { provider: string; slot: string | undefined; method: AuthMethod | undefined },
  openBrowser: boolean,
): Promise<number> {
  const interruption = new AbortController();
  const dialog = terminalDialog(openBrowser, () => interruption.abort());
  try {
    const { provider, slot, path, shadowedBy } = await auth.login({ ...request, dialog, signal: interruption.signal });
    say(`Stored the credential of ${provider} (slot ${slot}) in ${path}.`);
    return shadowedBy ? say(`It is not in use yet, since ${shadowedBy} comes first.`) : 0;
  } catch (error) {
    if (interruption.signal.aborted) return EXIT_CODES.cancelled;
    throw error;
  }
}

async function logout(auth: Auth, name: string, wanted: string | undefined): Promise<number> {
  const { provider, slot, removed, revocationFault, remaining } = await auth.logout(name, wanted);
  say(`${removed ? "Removed the" : "There is no"} stored credential of ${provider} (slot ${slot}).`);
  if (revocationFault)
    say(`Its server could not be told (${revocationFault}), so revoke it there if it may have been copied.`);
  return remaining ? say(`${provider} still has the key in ${remaining}.`) : 0;
}

async function status(
  auth: Auth,
  provider: string | undefined,
  slot: string | undefined,
  output: string | undefined,
): Promise<number> {
  const slots = await auth.status(provider, slot);
  list(output, slots, ["PROVIDER", "SLOT", "STATE", "FROM"], (each) => [
    each.provider,
    each.slot,
    STATES[each.state] +
      (each.state === "oauth" && each.expiresAt ? ` until ${new Date(each.expiresAt).toISOString()}` : ""),
    each.source ?? "",
  ]);
  const usable = slots.some(({ state }) => state === "api_key" || state === "oauth" || state === "keyless");
  return provider && !usable ? EXIT_CODES.failed : 0;
}
