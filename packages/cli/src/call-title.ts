import { type JsonObject, tellingArgument } from "@cambium/protocol";
import { printableLine } from "./printable-line.ts";

export function callTitle(name: string, args: JsonObject, width = 100): string {
  const telling = tellingArgument(args);
  return printableLine(`${name} ${telling ?? (Object.keys(args).length > 0 ? JSON.stringify(args) : "")}`, width);
}
