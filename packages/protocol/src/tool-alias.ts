const TOOL_ALIASES = new Map([
  ["fs.read", "read_file"],
  ["fs.write", "write_file"],
  ["fs.list", "list_files"],
  ["fs.grep", "grep_files"],
  ["fs.replace", "replace_in_file"],
  ["shell.exec", "bash"],
  ["web.fetch", "fetch_url"],
  ["web.search", "web_search"],
  ["message.send", "message_send"],
  ["chat.register", "chat_register"],
  ["chat.set_role", "chat_set_role"],
  ["tasks.schedule", "tasks_schedule"],
  ["tasks.list", "tasks_list"],
  ["tasks.update", "tasks_update"],
  ["heartbeat.status", "heartbeat_status"],
  ["heartbeat.trigger", "heartbeat_trigger"],
  ["heartbeat.enable", "heartbeat_enable"],
  ["mcp.reload", "mcp_reload"],
  ["bus.dead_letter.list", "list_dead_letters"],
  ["bus.dead_letter.replay", "replay_dead_letters"],
  ["run_r", "run_js"],
  ["run_r_script", "run_js"],
  ["r_help", "js_help"],
]);

/** Configuration may name a tool as other agents do. No model sees those names, since providers reject dots. */
export function unaliased(name: string): string {
  return TOOL_ALIASES.get(name) ?? name;
}
