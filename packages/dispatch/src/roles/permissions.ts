import { type Chat, chatKey, type GateRequest } from "@cambium/protocol";
import { OPEN_TO_ALL, OPERATORS_ONLY } from "./open.ts";
import type { RoleSettings } from "./settings.ts";
import { targetOf } from "./target.ts";

export interface PermissionOptions {
  settings: RoleSettings;
  /** The variable that holds `web_search`'s key, when it comes from one. */
  searchVariable?: string | undefined;
}

/** Why a role may not make a call, going by its name and arguments. */
export function forbidden(
  { name, command, arguments: given, origin }: Pick<GateRequest, "name" | "command" | "arguments" | "origin">,
  role: "admin" | "normal",
  chat: Chat,
  { settings, searchVariable }: PermissionOptions,
): string | undefined {
  if (name === "web_search" && searchVariable && !settings.allowed_env.includes(searchVariable))
    return `web_search needs ${searchVariable}, which is not in allowed_env.`;
  if (OPERATORS_ONLY.has(name)) return `${name} is only for an operator in a Matrix room.`;
  if (role === "admin") return undefined;

  const open =
    OPEN_TO_ALL.has(name) ||
    settings.normal_chat_tools.includes(name) ||
    // Whoever has the console could as well run `cambium-bot dlq`.
    (name === "/dlq" && origin.door === "console") ||
    command?.skill;
  if (!open) return `Only an admin can use ${name}.`;
  if (name === "memory" && given.action !== "search" && (given.scope ?? "chat") !== "chat")
    return `Only an admin can write ${given.scope} memory. Use this chat's.`;
  const elsewhere = chatKey(targetOf(given, chat)) !== chatKey(chat);
  if (name === "message_send" && elsewhere) return "Only an admin can send a message to another chat.";
  if (name === "chat_register" && elsewhere) return "Only an admin can register another chat.";
  return undefined;
}

/** Why a role may not run a program. */
export function forbiddenProgram(
  program: string,
  { allowed_shell_commands: allowed }: RoleSettings,
): string | undefined {
  if (allowed.length === 0 || allowed.includes(program)) return undefined;
  return `"${program}" is not in allowed_shell_commands (${allowed.join(", ")}).`;
}
