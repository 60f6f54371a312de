import * as z from "zod";

export interface SettingRules<Value = unknown> {
  description: string;
  /**
   * What a project's file may do with the key. `trusted` (the default) takes effect only after `cambium trust`;
   * `free` always does; `never` is for the user's file alone. A function is asked before trust, and returns the
   * part of the wanted value that only tightens the current one, or `undefined` for none of it.
   */
  project?: "free" | "trusted" | "never" | ((wanted: Value, current: Value) => Value | undefined);
  /** How a later layer meets an earlier one. By default objects merge by field and anything else is replaced. */
  merge?: "add" | ((earlier: Value, later: Value) => Value);
  /** The value holds paths, which are made absolute: from the user's file's folder, or else from the project. */
  paths?: boolean;
  /** The value is a credential: `$NAME` reads that variable, and it is never displayed. */
  secret?: boolean;
  /** The value is prose, or the path of a file that is read in its place. Before trust it must be in the project. */
  textOrFile?: boolean;
  /** The sibling key that the value was chosen for. A later layer that changes that key discards the value. */
  belongsTo?: string;
  /** A bad value is a warning instead of an error, and the key returns to its default. */
  lenient?: boolean;
}

export const settingRules = new WeakMap<z.core.$ZodType, SettingRules>();

/** Declares a configuration key. A package exports a shape of these, and the cascade reads the rules from it. */
export function setting<Schema extends z.ZodType>(
  schema: Schema,
  rules: SettingRules<NonNullable<z.output<Schema>>>,
): Schema {
  const described = schema.describe(rules.description);
  settingRules.set(described, rules as SettingRules);
  return described;
}

/** Nested keys, whose defaults apply also when the block is left out. */
export function settingGroup<Shape extends z.ZodRawShape>(shape: Shape): z.ZodPrefault<z.ZodObject<Shape>> {
  return z.object(shape).prefault({} as z.input<z.ZodObject<Shape>>);
}

export type SettingsOf<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

/** The `project` rule for a cap: an untrusted project may lower it. */
export function onlyLower(wanted: number, current: number | undefined): number | undefined {
  return current === undefined || wanted <= current ? wanted : undefined;
}
