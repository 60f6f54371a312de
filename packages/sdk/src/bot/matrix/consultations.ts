import { type Consultations, createConsultations } from "@cambium/jobs/consultation";
import type { ExternalJobs } from "@cambium/jobs/external";
import type { MatrixChannel } from "@cambium/matrix";
import { chatOfKey, type SessionContext } from "@cambium/protocol";
import type { Host } from "../../host.ts";
import type { BotServices } from "../part.ts";

export function roomConsultations(
  { journal, queue, config, log }: BotServices,
  external: ExternalJobs,
  host: (session: SessionContext) => Host,
  channel: () => MatrixChannel,
): Consultations {
  return createConsultations({
    journal,
    external,
    enabled: config.values.matrix.room_consultation,
    withSession: (key, work) => queue.withSession(chatOfKey(key), work),
    obstacle(session, { sender, role }) {
      // A question may have waited through a restart, and a change of operators.
      if (role !== "admin" || channel().rooms().roleOf(sender) !== "admin") return `${sender} is not an operator`;
      return host(session).policy.status(session).planning ? "the conversation is in plan mode" : undefined;
    },
    warn: (job, error) => log.warn({ job, error }, "A consultation's outcome was not recorded."),
  });
}
