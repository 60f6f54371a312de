import { PROVIDERS } from "@cambium/providers";
import { keysOf, settings, TOOL_GROUPS } from "@cambium/sdk/program";
import { FLAG_LIST } from "../../flags.ts";
import { SUBCOMMANDS } from "../../subcommands.ts";

export interface FlagWord {
  name: string;
  short: string | undefined;
  help: string;
  multiple: boolean;
  /** A switch has none. Free text has an empty list. */
  value: "file" | "directory" | readonly string[] | undefined;
}

export interface Vocabulary {
  flags: FlagWord[];
  subcommands: { name: string; help: string; words: readonly string[] }[];
}

/** What can be typed, from the same tables that parse it. */
export function vocabulary(): Vocabulary {
  return {
    flags: FLAG_LIST.map(([name, { short, help, multiple = false, value, key }]) => ({
      name,
      short,
      help,
      multiple,
      value: value === undefined ? undefined : valuesOf(name, value, key),
    })),
    subcommands: Object.entries(SUBCOMMANDS).map(([name, { help, words = [] }]) => ({
      name,
      help,
      words: [...words, "--help"],
    })),
  };
}

function valuesOf(name: string, placeholder: string, key: string | undefined): FlagWord["value"] {
  if (placeholder === "FILE") return "file";
  if (placeholder === "DIR") return "directory";
  if (placeholder.includes("|")) return placeholder.split("|");
  if (name === "provider") return Object.keys(PROVIDERS);
  if (name === "tools") return TOOL_GROUPS;
  return [...(keysOf(settings).find((each) => each.name === key)?.schema._zod.values ?? [])].filter(
    (value) => typeof value === "string",
  );
}
