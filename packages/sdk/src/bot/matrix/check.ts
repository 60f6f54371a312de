import { existsSync } from "node:fs";
import { type Finding, failureOf } from "@cambium/commands";
import type { Dirs } from "@cambium/config";
import { databaseFile, probeHomeserver } from "@cambium/matrix/client";
import { hasCode, messageOf } from "@cambium/protocol";
import type { Patient } from "../../doctor/patient.ts";

/** It does not log in, which would make a device. */
export async function checkMatrix({ services: { config, dirs }, broken }: Patient): Promise<Finding | []> {
  const { server, user, password, access_token, operators } = config.values.matrix;
  if (broken || !server) return [];
  const loggedIn = existsSync(databaseFile((dirs as Dirs).data));
  if (!loggedIn && !access_token && !(user && password)) {
    return failureOf('The bot cannot log in. Run "cambium-bot configure", or set matrix.user and matrix.password.');
  }
  try {
    await probeHomeserver(server);
  } catch (error) {
    if (hasCode(error, "config") || !loggedIn) return failureOf(error);
    return { status: "warn", text: messageOf(error), fix: "The bot will be unready until the homeserver is back." };
  }
  if (operators.length > 0) return { status: "ok", text: `${server} answers.` };
  return { status: "warn", text: "Without operators the bot accepts no invitation.", fix: "Set matrix.operators." };
}
