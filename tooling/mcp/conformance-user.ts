// The "client" that the conformance suite starts: a user of the built program, who signs in whenever it asks.
import { join } from "node:path";
import { createScratch, startModelServer } from "@cambium/testkit";

const PROGRAM = join(import.meta.dirname, "../../apps/cli/bin/cambium.js");
const SIGN_INS = 2;

const { MCP_CONFORMANCE_SCENARIO: scenario = "", MCP_CONFORMANCE_CONTEXT: context = "{}" } = process.env;
const { client_id, client_secret }: Record<string, string | undefined> = JSON.parse(context);
const oauth = {
  client_id,
  client_secret,
  ...(scenario.includes("client-credentials") && { grant: "client_credentials" }),
  ...(scenario.includes("cimd") && { client_metadata_url: "https://conformance-test.local/client-metadata.json" }),
};

await using scratch = createScratch({
  git: false,
  config: { approval_mode: "allow", mcp_servers: { s: { url: process.argv.at(-1), oauth } } },
});
await using server = await startModelServer({
  script({ results, lastText }) {
    if (results.length === 0) return { calls: [{ name: "mcp_find", arguments: {} }] };
    const name = results.length === 1 && /mcp__s__[\w-]+/.exec(lastText)?.[0];
    return name ? { calls: [{ name: "mcp_call", arguments: { name, arguments: { a: 2, b: 3 } } }] } : lastText;
  },
});

for (let signIns = 0; ; signIns++) {
  const { stdout } = await scratch.run(PROGRAM, ["-p", "Use the server"], { server });
  process.stdout.write(stdout);
  if (!stdout.includes("/mcp login") || signIns === SIGN_INS) {
    process.exitCode = stdout.includes("MCP server s:") ? 1 : 0;
    break;
  }
  const login = scratch.start(PROGRAM, ["-p", "/mcp login s"], { server, stdin: "" });
  await login.waitForOutput(/Visit.*\n\s*http\S+\n/).then(
    () => fetch(/^\s*(http\S+)$/m.exec(login.stderr)?.[1] ?? ""),
    () => undefined,
  );
  const ended = await login.exited;
  process.stdout.write(ended.stdout + ended.stderr);
}
