import type { OwnedSession } from "@cambium/core";
import { CambiumError, createSequence, type DeskReply, messageOf, type Origin, REMOTE_DOOR } from "@cambium/protocol";
import { maskOf } from "../masking.ts";
import type { Services } from "../services.ts";
import { parseOrder } from "./arguments.ts";
import { type Attachment, type AttachOptions, attach } from "./attachment.ts";
import { type Courier, findBot } from "./bots.ts";
import { openLink } from "./link.ts";

/** After this long `/rc` gives the prompt back, and the bot's reply comes as a notice. */
const PATIENCE_MS = 20_000;

const OFF = "Remote control is off. /rc connects this session to a Matrix room.";
const LOST =
  "The bot has stopped, so the room hears nothing for now. Work goes on, and the room catches up when it is back.";

/** A terminal's remote control, across the sessions that it shows. */
export interface RemoteControl {
  /** `undefined` while it is off. */
  readonly state: "connecting" | "connected" | "waiting for the bot" | undefined;
  /** Runs `/rc`, and resolves to what it says. */
  run(args: string, origin: Origin): Promise<string>;
  /** Call it while the session that is left is still open. */
  move(next: OwnedSession): Promise<void>;
  /** `why` is posted in the room. */
  disconnect(why: string): Promise<void>;
}

interface Connection {
  bot: Courier;
  attachment: Attachment;
}

export function createRemoteControl(services: Services, current: () => OwnedSession): RemoteControl {
  const settings = services.config.values.remote_control;
  let connection: Connection | undefined;
  let state: RemoteControl["state"];
  let description: string | undefined;
  /** Set while a command waits for the bot. It says what would otherwise be a notice. */
  let awaited: ((level: "info" | "warning", text: string) => void) | undefined;
  const inOrder = createSequence().run;

  function announce(level: "info" | "warning", text: string): void {
    if (awaited) awaited(level, text);
    else if (connection) connection.attachment.tell(level, text);
    else current().context.emit({ type: "notice", level, text });
  }

  function onReply(reply: DeskReply): void {
    if (reply.type !== "attached") {
      const refused = inOrder(async () => (connection?.attachment.id === reply.attachment ? end() : undefined));
      void refused.catch(() => undefined).then(() => announce("warning", `Remote control is off. ${reply.text}`));
      return;
    }
    const news = description ? "The bot is back, and remote control with it." : `${reply.text}\n${reply.url}`;
    [state, description] = ["connected", `${reply.text}\n${reply.url}`];
    announce("info", news);
  }

  function onLost(): void {
    if (state === "waiting for the bot") return;
    state = "waiting for the bot";
    announce("warning", LOST);
  }

  async function begin(
    bot: Courier,
    session: OwnedSession,
    to: Pick<AttachOptions, "room" | "after">,
  ): Promise<Attachment> {
    [state, description] = ["connecting", undefined];
    const attachment = await attach(bot, session, maskOf(services), { ...to, onReply, onLost });
    connection = { bot, attachment };
    return attachment;
  }

  async function end(why?: string): Promise<void> {
    if (!connection) return;
    const { bot, attachment } = connection;
    connection = undefined;
    const untaken = await attachment.stop().catch(() => []);
    state = undefined;
    const dropped = untaken.length > 0 ? " What was still waiting from this room has been dropped." : "";
    await attachment.close(why && why + dropped).finally(bot.close);
  }

  async function connect(wanted: string | undefined, room: string | undefined): Promise<string> {
    const reply = Promise.withResolvers<string>();
    const timer = setTimeout(
      () => reply.resolve("The bot has not answered yet. A notice will say when it does."),
      PATIENCE_MS,
    );
    reply.promise.catch(() => undefined);
    try {
      await inOrder(async () => {
        if (connection) throw new CambiumError("failed", "Remote control is already on. Run /rc off first.");
        const bot = await findBot(services, wanted);
        awaited = (level, text) => (level === "info" ? reply.resolve(text) : reply.reject(new Error(text)));
        await begin(bot, current(), { room }).catch(async (error: unknown) => {
          state = undefined;
          await bot.close();
          throw error;
        });
      });
      return await reply.promise;
    } finally {
      clearTimeout(timer);
      awaited = undefined;
    }
  }

  function status(): string {
    if (!connection) return OFF;
    return [
      description ?? `${connection.bot.id} has yet to open the room.`,
      ...(state === "waiting for the bot" ? [LOST] : []),
    ].join("\n");
  }

  async function clean(wanted: string | undefined, days: number): Promise<string> {
    const bot = await findBot(services, wanted ?? connection?.bot.id ?? settings.bot_id);
    try {
      return await askToClean(bot, current(), days);
    } finally {
      await bot.close();
    }
  }

  async function disconnect(why: string): Promise<void> {
    if (!(await inOrder(async () => connection && end(why).then(() => true)))) return;
    announce("info", "Remote control is off.");
  }

  return {
    get state() {
      return state;
    },
    async run(args, { door, sender }) {
      const order = parseOrder(args);
      if (order.verb === "clean") return clean(order.bot, order.days);
      if (order.verb === "connect" && (!connection || order.bot || order.room))
        return connect(order.bot ?? settings.bot_id, order.room ?? settings.room);
      if (order.verb !== "off" || !connection) return status();
      const stops = door === REMOTE_DOOR && current().context.state.turn !== null;
      const why =
        door === REMOTE_DOOR
          ? `\`${sender}\` turned remote control off`
          : "Remote control was turned off in the terminal";
      await inOrder(() => end(`${why}${stops ? ", and the turn was stopped" : ""}.`));
      if (stops) current().interrupt();
      awaited?.("info", "Remote control is off.");
      return "Remote control is off.";
    },
    move: (next) =>
      inOrder(async () => {
        if (!connection) return;
        const { bot, attachment: left } = connection;
        try {
          const untaken = await left.stop();
          const attachment = await begin(bot, next, { after: left.id });
          for (const submission of untaken) await attachment.submit(submission);
          await left.close();
        } catch (error) {
          await end(`Remote control could not follow the terminal to another session. ${messageOf(error)}`);
        }
      }),
    disconnect,
  };
}

/** On a link of its own, since the session's may be in use. */
async function askToClean(bot: Courier, { context }: OwnedSession, days: number): Promise<string> {
  const { promise, resolve, reject } = Promise.withResolvers<string>();
  const link = await openLink(
    bot,
    { ...context.info, id: `${context.info.id}:clean` },
    {
      reply: async ({ text }) => resolve(text),
      input: async () => undefined,
      lost: () => resolve("The bot has stopped. It cleans up when it is back."),
      failed: reject,
    },
  );
  const timer = setTimeout(resolve, PATIENCE_MS, "The bot is still cleaning up, and goes on by itself.");
  try {
    await link.report({ type: "clean", days });
    return await promise;
  } finally {
    clearTimeout(timer);
    await link.close();
  }
}
