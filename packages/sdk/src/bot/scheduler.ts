import { createScheduler, SCHEDULER_DOOR, taskTools } from "@cambium/dispatch";
import { outranks } from "@cambium/protocol";
import { callingChat } from "./calling-chat.ts";
import type { BotPart } from "./part.ts";

export const schedulerPart: BotPart = (bot) => {
  const { db, log, queue, roleOf, reaches, config } = bot;
  const scheduler = createScheduler({ db, log, queue, roleOf, reaches, settings: config.values.scheduler });
  bot.figures.set("scheduler", scheduler.status);
  return {
    features: [{ tools: taskTools(scheduler.tasks, callingChat(bot)) }],
    role(_chat, { door, id = "", role: queued = "normal" }, role) {
      if (door !== SCHEDULER_DOOR) return role;
      // A run can wait in the queue, or among the dead letters, for longer than its authors keep their roles.
      const present = scheduler.authorityOf(id);
      return outranks(queued, present) ? present : queued;
    },
    start: scheduler.start,
    drain: scheduler.stop,
    stop: scheduler.stop,
  };
};
