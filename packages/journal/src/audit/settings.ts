import { type SettingsOf, setting, settingGroup } from "@cambium/protocol";
import * as z from "zod";

const MIB = 2 ** 20;
const bytes = (fallback: number, description: string): z.ZodDefault<z.ZodInt> =>
  setting(z.int().min(0).default(fallback), { description });

export const auditSettings = {
  audit: settingGroup({
    enabled: setting(z.boolean().default(true), { description: "Record turns, decisions, tools and requests." }),
    dir: setting(z.string().min(1).optional(), {
      description: "Where the audit is kept; by default audit/ in the data folder.",
      project: "never",
      paths: true,
    }),
    limits: settingGroup({
      result_bytes: bytes(16 * MIB, "The largest tool output that the audit keeps."),
      turn_bytes: bytes(256 * MIB, "The most payload that one turn adds to the audit."),
      quota_bytes: bytes(2048 * MIB, "The most payload that one session's audit holds, pinned or not."),
    }),
  }),
};

export type Limits = SettingsOf<typeof auditSettings>["audit"]["limits"];
