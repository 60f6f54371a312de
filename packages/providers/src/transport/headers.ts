import { CambiumError } from "@cambium/protocol";
import type { Connection } from "../connection.ts";

export function headersFor({ wire, apiKey, bearer, headers = {} }: Connection): Record<string, string> {
  const all: Record<string, string> = {
    accept: "application/json, text/event-stream",
    // Left unsaid, it allows a gateway to compress the reply.
    "accept-encoding": "identity",
    "content-type": "application/json",
    "user-agent": "cambium",
  };
  if (apiKey && wire === "anthropic" && !bearer) all["x-api-key"] = apiKey;
  else if (apiKey) all.authorization = `Bearer ${apiKey}`;
  for (const [name, value] of Object.entries(headers)) all[name.toLowerCase()] = value;
  for (const [name, value] of Object.entries(all)) {
    if (/^[\w!#$%&'*+.^`|~-]+$/.test(name) && /^[\t -~]*$/.test(value)) continue;
    const problem = `The ${JSON.stringify(name)} header holds a line break or another character that HTTP cannot carry.`;
    throw new CambiumError("config", `${problem} Copy the key or header again.`);
  }
  return all;
}
