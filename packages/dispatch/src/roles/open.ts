/** The tools and commands of a normal chat. All others are for admins, so a new one is closed until it is named here. */
export const OPEN_TO_ALL: ReadonlySet<string> = new Set([
  ...["read_file", "write_file", "replace_in_file", "grep_files", "list_files"],
  ...["fetch_url", "web_search"],
  ...["memory", "skills", "skill_instructions"],
  ...["recall", "edit_context", "update_tasks"],
  ...["message_send", "chat_register"],
  ...["tasks_schedule", "tasks_list", "tasks_update"],
  ...["/help", "/status", "/cost", "/pwd", "/stop", "/quit", "/clear", "/compact", "/tasks"],
  ...["/remember", "/recall", "/flush", "/skill", "/register"],
]);

/** These escape the limits of an admin chat, or reach other conversations. Only an operator's turn has them. */
export const OPERATORS_ONLY: ReadonlySet<string> = new Set([
  ...["run_js", "js_help", "background", "/shell", "/auto", "/permissions"],
  ...["delegate", "delegate_to", "job_status", "job_cancel", "job_resume", "ask_room", "/jobs", "/job"],
  ...["/cd", "/switch", "/fork", "/sessions", "/search"],
]);
