import { CambiumError, type Feature, type Tool } from "@cambium/protocol";

export const TOOL_GROUPS = ["core", "file", "code", "data", "git", "web", "chat"];

/**
 * The tools that a filter of groups and names selects. One without groups is there by a setting, and always stays.
 * `recall` comes with any other, since it is the only way back to a result that was cut or folded.
 */
export function selectTools(features: readonly Feature[], filter: readonly string[] | undefined): Tool[] {
  const byName = new Map(features.flatMap((feature) => feature.tools ?? []).map((tool) => [tool.name, tool]));
  const tools = [...byName.values()].filter((tool) => !filter || !tool.groups?.length || isSelected(tool, filter));
  const recall = byName.get("recall");
  if (!recall || tools.includes(recall)) return tools;
  const offered: Tool["offered"] = (session) => tools.some((tool) => tool.offered?.(session) ?? true);
  return [...tools, { ...recall, offered }];
}

export function isSelected({ name, groups = [] }: Tool, filter: readonly string[]): boolean {
  return [name, ...groups, "all"].some((each) => filter.includes(each));
}

export function unmatchedIn(features: readonly Feature[], filter: readonly string[]): string[] {
  const own = selectTools(features, undefined).flatMap((tool) => [tool.name, ...(tool.groups ?? [])]);
  return filter.filter((name) => ![...TOOL_GROUPS, ...own, "all", "none"].includes(name));
}

export function checkToolFilter(features: readonly Feature[], filter: readonly string[] = []): void {
  const [unknown] = unmatchedIn(features, filter);
  if (unknown === undefined) return;
  throw new CambiumError(
    "config",
    `"${unknown}" is neither a tool nor a group of tools. The groups are ${TOOL_GROUPS.join(", ")}, all and none.`,
  );
}
