export const SUBAGENT_TOOL = "subagent_spawn";

const minimal = ["read_file", "grep_files"];
const investigate = [...minimal, "js_help", "web_search", "fetch_url"];
const git = ["git_status", "git_diff", "git_log"];
// Without `recall` a long output could not be paged, nor a long task's context folded.
const work = [...investigate, "bash", "write_file", "replace_in_file", "list_files", ...git, "run_js", "recall"];

export const PRESETS = { investigate, minimal, work } as const;

export const PRESET_NAMES = ["investigate", "minimal", "work"] as const;

export type Preset = (typeof PRESET_NAMES)[number];

/** How many levels of subagents there may be with `allow_nested`. */
export const MAX_DEPTH = 3;
