import { execFileSync } from "node:child_process";
import { createScratch, waitFor } from "@cambium/testkit";
import { expect, inject, test } from "vitest";
import { stage } from "../../apps/bot/test/stage.ts";
import { obedient, order } from "../../packages/sdk/test/rooms/script.ts";
import { freePort } from "../config/free-port.ts";
import { type Person, register, startPerson } from "./people.ts";
import { startSynapse } from "./synapse.ts";

const python = inject("synapse");

/** Synapse does not apply its list of exceptions to a server that is named by its address. */
const ALL_BUT_LOOPBACK =
  "0.0.0.0/2 64.0.0.0/3 96.0.0.0/4 112.0.0.0/5 120.0.0.0/6 124.0.0.0/7 126.0.0.0/8 128.0.0.0/1 ::/0".split(" ");

/** Two homeservers that know only each other. A name that is an address and a port is looked up nowhere. */
async function startFederation(certificates: string) {
  const make = "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key.pem -out cert.pem";
  execFileSync("openssl", make.split(" "), { cwd: certificates, stdio: "ignore" });
  const ports = [await freePort(), await freePort()];
  const names = ports.map((port) => `127.0.0.1:${port}`);
  const start = (at: 0 | 1) =>
    startSynapse(
      python as NonNullable<typeof python>,
      {
        server_name: `${names[at]}`,
        tls_certificate_path: `${certificates}/cert.pem`,
        tls_private_key_path: `${certificates}/key.pem`,
        federation_verify_certificates: false,
        federation_domain_whitelist: names,
        ip_range_blacklist: ALL_BUT_LOOPBACK,
        send_federation: true,

        rc_federation: { sleep_limit: 10_000, reject_limit: 10_000, concurrent: 100 },
      },
      ports[at],
    );
  return Promise.all([start(0), start(1)]);
}

async function startBot(server: string, operator: Person) {
  const { id, password } = await register(server, "bot");
  const matrix = { server, user: id, password, operators: [operator.id] };
  const staged = await stage(obedient, { config: { matrix } });
  const program = await staged.start();
  return {
    ...staged,
    id,
    masterKey: await waitFor(() => program.logs().find(({ master_key }) => master_key)?.master_key),
    async restart(more: object) {
      await program.kill("SIGKILL");
      staged.scratch.configure({ matrix: { ...matrix, ...more } });
      await staged.start();
    },
  };
}

test.skipIf(!python)("a bot on another homeserver answers in an encrypted room, and does a delegated job", async () => {
  await using scratch = createScratch({ git: false });
  const servers = await startFederation(scratch.project);
  await using near = servers[0];
  await using far = servers[1];
  await using alice = await startPerson(near.url, "alice");
  await using requester = await startBot(near.url, alice);
  await using helper = await startBot(far.url, alice);

  const project = await alice.createRoom({ invite: [requester.id, helper.id] });
  const desk = await alice.createRoom({ invite: [requester.id] });
  await alice.waitForJoin(project, helper.id);
  for (const room of [project, desk]) await alice.waitForJoin(room, requester.id);
  await alice.say(project, `${helper.id}: !pwd`);
  expect(await alice.waitForMessage(project, helper.id, "workspace")).toMatchObject({ encrypted: true });

  const delegates = { helper: { bot: helper.id, channel: project, transport: "matrix" } };
  await requester.restart({ delegates, trusted_keys: { [helper.id]: helper.masterKey } });
  await helper.restart({ delegators: [requester.id], trusted_keys: { [requester.id]: requester.masterKey } });
  await alice.say(desk, order(["delegate_to", { bot: "helper", task: "Count the rings." }]));

  const end = await alice.waitForMessage(desk, requester.id, /^Job \S+ is .*Task:/s);
  expect(end.body).toMatch(/^Job \S+ is done/);
  expect(helper.server.requests.filter(({ lastText }) => lastText.includes("Count the rings."))).toHaveLength(1);
});
