import { CambiumError } from "@cambium/protocol";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import * as z from "zod";
import { canonicalProvider } from "../catalog.ts";

const address = z.url({ protocol: /^https?$/ }).optional();

const oauth = z.strictObject({
  client_id: z.string().optional(),
  client_secret: z.string().optional(),
  issuer: address,
  authorization_url: address,
  token_url: address,
  device_url: address,
  verification_url: address,
  redirect_uri: address,
  scopes: z.array(z.string()).optional(),
});

// Other keys are let through, since files written for other tools carry model lists and routing options.
const entry = z.object({
  name: z
    .string()
    .transform(canonicalProvider)
    .pipe(z.string().regex(/^[a-z\d][\w.]{0,63}$/, "expected letters, digits, dots, dashes or underscores")),
  wire: z.enum(["anthropic", "responses", "chat", "ollama"]).optional(),
  base_url: z.string().nullish(),
  api_key: z.string().nullish(),
  model: z.string().nullish(),
  keyless: z.boolean().optional(),
  headers: z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), z.string()).optional(),
  oauth: oauth.optional(),
});

const lettersOf = (key: string): string => key.toLowerCase().replace(/[^a-z]/g, "");

/** Passing over `baseURL` would send a gateway's key to the vendor's own host. */
const spelt = z.looseObject({}).superRefine((given, context) => {
  for (const key of Object.keys(given)) {
    const letters = lettersOf(key).replace(/^(apibase|endpoint|url)$/, "baseurl");
    const meant = Object.keys(entry.shape).find((known) => lettersOf(known) === letters && !(known in given));
    if (meant) context.addIssue({ code: "custom", path: [key], message: `write this key as "${meant}"` });
  }
});

export type OAuthConfig = z.output<typeof oauth>;
export type ProviderEntry = z.output<typeof entry>;

export function parseProvidersFile(text: string, path: string): ProviderEntry[] {
  const entries = parseList(spelt.pipe(entry), text, path);
  const repeated = entries.find(({ name }, index) => entries.findIndex((other) => other.name === name) < index);
  if (repeated)
    throw new CambiumError("config", `${path} lists the provider "${repeated.name}" twice. Keep one entry.`);
  return entries;
}

/** The file that other agents share is theirs to shape: only names and keys are read from it. */
export function parseSharedKeys(text: string, path: string): { name: string; api_key?: string | null | undefined }[] {
  return parseList(
    z.object({ name: z.string().transform(canonicalProvider), api_key: z.string().nullish() }),
    text,
    path,
  );
}

function parseList<Item extends z.ZodType>(item: Item, text: string, path: string): z.output<Item>[] {
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch {
    throw new CambiumError("config", `${path} is nested too deeply to be read. Flatten it.`);
  }
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split("\n").length;
    const fault = printParseErrorCode(error.error).replace(/\B[A-Z]/g, " $&");
    throw new CambiumError("config", `${path}:${line}: not valid JSON (${fault.toLowerCase()}).`);
  }
  if (value === undefined) return [];
  const result = z.object({ providers: z.array(item) }).safeParse(value);
  if (result.success) return result.data.providers;
  const [issue] = result.error.issues;
  const fault =
    issue && issue.path.length > 1
      ? `${z.core.toDotPath(issue.path)}: ${issue.message}`
      : 'expected { "providers": [{ "name": "…", "api_key": "…" }] }';
  throw new CambiumError("config", `${path}: ${fault}.`);
}
