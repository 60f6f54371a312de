import type { SettingRow } from "@cambium/commands";
import { keysOf, valueAt } from "@cambium/config";
import { MASKED } from "@cambium/policy/masking";
import { isJsonObject, type Json } from "@cambium/protocol";
import { maskOf } from "./masking.ts";
import type { Services } from "./services.ts";
import { settings } from "./settings.ts";

/** Fields inside a setting that are hidden by name, since a credential can be too short or plain to recognise. */
const PRIVATE = /^(env|headers)$|(key|token|secret|password|authorization|cookie)$/i;

/** Every key with its value and its source, and without credentials. */
export function shownSettings(services: Services): SettingRow[] {
  const { values, sources, withheld } = services.config;
  const mask = maskOf(services);
  return keysOf(settings).map(({ name, path, rules }) => {
    const value: Json = JSON.parse(JSON.stringify(valueAt(values, path) ?? null));
    return {
      key: name,
      value: mask.json(withoutPrivate(value, rules.secret === true || /(^|[._])(env|headers)$/.test(name))),
      source: sources.get(name) ?? null,
      description: rules.description ?? "",
      withheld: withheld.has(name),
    };
  });
}

function withoutPrivate(value: Json, hidden: boolean): Json {
  if (typeof value === "string")
    return hidden
      ? MASKED
      : value.replace(/^(\w+:\/\/)[^/\s]*@/, `$1${MASKED}@`).replace(/^(\w+:\/\/\S*?\?)\S+$/, `$1${MASKED}`);
  if (Array.isArray(value)) return value.map((item) => withoutPrivate(item, hidden));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [name, withoutPrivate(item ?? null, hidden || PRIVATE.test(name))]),
  );
}
