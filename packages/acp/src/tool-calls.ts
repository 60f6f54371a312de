import type { ToolCall, ToolCallContent, ToolCallLocation, ToolKind } from "@agentclientprotocol/sdk";
import { type CallBlock, fenced, oneLine, resolvePath } from "@cambium/protocol";

export type Called = Pick<CallBlock, "name" | "arguments">;

const LONGEST_TITLE = 200;

/** By tool: its kind, how its title starts, and the argument that completes the title. */
const KNOWN = new Map<string, [kind: ToolKind, verb: string, subject?: string]>([
  ["read_file", ["read", "Read", "path"]],
  ["write_file", ["edit", "Write", "path"]],
  ["replace_in_file", ["edit", "Edit", "path"]],
  ["list_files", ["search", "List", "path"]],
  ["grep_files", ["search", "Search for", "pattern"]],
  ["bash", ["execute", "", "command"]],
  ["background", ["execute", "Background command", "id"]],
  ["run_js", ["execute", "JavaScript", "code"]],
  ["git_status", ["read", "git status"]],
  ["git_diff", ["read", "git diff", "path"]],
  ["git_log", ["read", "git log", "path"]],
  ["fetch_url", ["fetch", "Fetch", "url"]],
  ["web_search", ["fetch", "Search the web for", "query"]],
  ["recall", ["search", "Recall", "query"]],
  ["explore", ["search", "Explore:", "question"]],
  ["skill_instructions", ["read", "Skill", "id"]],
  ["update_tasks", ["think", "Update the task list"]],
  ["edit_context", ["think", "Edit the context"]],
  ["exit_plan_mode", ["switch_mode", "Start on this plan"]],
]);

/** `whole` leaves the title unshortened, for a question. */
export function describeCall(call: Called, cwd: string, whole = false): Omit<ToolCall, "toolCallId"> {
  const [kind = "other", verb = call.name, argument = "name"] = KNOWN.get(call.name) ?? [];
  const subject = call.arguments[argument];
  const title = `${verb} ${typeof subject === "string" ? subject : ""}`.trim() || call.name;
  const short = oneLine(title, LONGEST_TITLE);
  const path = pathOf(call, cwd);
  const { offset } = call.arguments;
  const from = typeof offset === "number" && Number.isInteger(offset) && offset > 0 ? { line: offset } : {};
  const locations = path === undefined ? [] : [{ path, ...from }];
  return { title: whole ? title : short, name: call.name, kind, locations, rawInput: call.arguments };
}

/** The protocol wants the text before and after, so each hunk of the unified diff becomes one such pair. */
export function describeDiff(
  call: Called | undefined,
  diff: string,
  cwd: string,
): { content: ToolCallContent[]; locations?: ToolCallLocation[] } {
  const path = call && KNOWN.get(call.name)?.[0] === "edit" ? pathOf(call, cwd) : undefined;
  const [header = "", ...hunks] = diff.split(/(?<=\n)(?=@@ )/);
  if (path === undefined || hunks.length === 0) return { content: [textContent(codeBlock(diff, "diff"))] };
  const created = header.startsWith("--- /dev/null");
  return {
    content: hunks.map((hunk) => ({
      type: "diff",
      path,
      oldText: created ? null : sideOf(hunk, "+"),
      newText: sideOf(hunk, "-"),
    })),
    locations: hunks.map((hunk) => ({ path, line: Math.max(1, Number(/ \+(\d+)/.exec(hunk)?.[1] ?? 1)) })),
  };
}

export function textContent(text: string): ToolCallContent {
  return { type: "content", content: { type: "text", text } };
}

function pathOf({ name, arguments: { path } }: Called, cwd: string): string | undefined {
  return KNOWN.has(name) && typeof path === "string" ? resolvePath(cwd, path) : undefined;
}

function sideOf(hunk: string, without: "+" | "-"): string {
  const lines = hunk.split(/(?<=\n)/).slice(1);
  return lines
    .map((line, at) => {
      if (line.startsWith(without) || line.startsWith("\\")) return "";
      // Masking can join lines, and what follows may then have lost its mark.
      const text = line.replace(/^[ +-]/, "");
      return lines[at + 1]?.startsWith("\\") ? text.slice(0, -1) : text;
    })
    .join("");
}

/** Editors render text as Markdown, which would reflow output and fetch the images that it names. */
export function codeBlock(text: string, language?: string): string {
  return fenced(text.replace(/\n$/, ""), language);
}
