import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Dirs } from "@cambium/config";
import { createWebhook, repliesIn } from "@cambium/http";
import { decodeTextFile } from "@cambium/protocol";
import { writePrivateFile } from "@cambium/providers/sign-in";
import type { BotPart, BotServices } from "./part.ts";

export function webhookTokenFile({ data }: Dirs): string {
  return join(data, "secrets", "webhook_token");
}

export const webhookPart: BotPart = (bot) => {
  const settings = bot.config.values.webhook;
  if (!settings.enabled) return {};
  const token = settings.auth_token?.trim() || ownToken(bot);
  return { channels: [createWebhook({ settings, token, replies: repliesIn(bot.db, settings) })] };
};

/** The log names the file and never the token. */
function ownToken({ dirs, config, log }: BotServices): string {
  const file = webhookTokenFile(dirs);
  const kept = existsSync(file) ? decodeTextFile(readFileSync(file)).trim() : "";
  const token = kept || randomBytes(32).toString("base64url");
  if (!kept) writePrivateFile(file, `${token}\n`);
  config.secrets.push(token);
  log[kept ? "info" : "warn"]({ file }, "No webhook.auth_token is set, so requests need the one in this file.");
  return token;
}
