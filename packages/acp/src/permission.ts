import type { PermissionOption, RequestPermissionRequest } from "@agentclientprotocol/sdk";
import type { Answer, Question } from "@cambium/protocol";
import { codeBlock, describeCall, describeDiff, textContent } from "./tool-calls.ts";

type Choice = PermissionOption & { optionId: Answer["decision"] };

export function choicesFor({ remember = [] }: Question): Choice[] {
  const rules = remember.join(", ");
  const lasting: Choice[] = [
    { optionId: "session", kind: "allow_always", name: `Allow ${rules} for this session` },
    { optionId: "always", kind: "allow_always", name: `Always allow ${rules} in this project` },
  ];
  return [
    { optionId: "once", kind: "allow_once", name: "Allow once" },
    ...(remember.length > 0 ? lasting : []),
    { optionId: "deny", kind: "reject_once", name: "Refuse" },
  ];
}

/** Neither masked nor shortened: nobody can approve what they cannot read. */
export function askedCall(question: Question, toolCallId: string, cwd: string): RequestPermissionRequest["toolCall"] {
  const { reason, preview } = question;
  const { content, ...where } = preview?.diff
    ? describeDiff(question, preview.diff, cwd)
    : { content: [textContent(argumentsOf(question))] };
  return {
    ...describeCall(question, cwd, true),
    ...where,
    toolCallId,
    status: "pending",
    content: [textContent(codeBlock(reason)), ...content],
  };
}

/** An editor need not show `rawInput`. */
function argumentsOf({ name, arguments: input }: Question): string {
  if (name === "exit_plan_mode" && typeof input.plan === "string") return input.plan;
  const lines = Object.entries(input).map(
    ([key, value]) => `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
  return codeBlock(lines.join("\n") || "No arguments");
}
