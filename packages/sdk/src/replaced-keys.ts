/** Keys that people bring from other agents, and what does their job here. The warning about each says so. */
export const REPLACED_KEYS: ReadonlyMap<string, string> = new Map([
  ["data_dir", "The variable CAMBIUM_HOME moves the data."],
  ["journal_enabled", "Every session is journalled. To keep less, set retention_days."],
  ["legacy_memory_tools_enabled", "/remember, /recall and /flush are always there."],
  ["max_tool_iterations", "Use max_turns."],
  ["pruner.models", "It is retired. Name one model in pruner.model."],
  ["skill_paths", "Name folders of skills in instruction_roots, and modules of tools in skill_packages."],
  ["sqlite_path", "The variable CAMBIUM_HOME moves the data."],
  ["store_full_messages", "Every message is stored. To keep less, set retention_days."],
  ["subagents.base_port", "Subagents need no port."],
]);
