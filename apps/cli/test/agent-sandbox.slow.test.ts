import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { hasBubblewrap } from "@cambium/testkit";
import { describe, expect, test } from "vitest";
import { agentStage, call } from "./agent-stage.ts";
import { bash, PROGRAM } from "./start.ts";

const read = (path) => call("read_file", { path });
const write = (path) => call("write_file", { path, content: "new\n" });
const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

const MCP_SERVER = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "x", version: "1" } },
    "tools/list": { tools: ["one", "two"].map((name) => ({ name, inputSchema: { type: "object" } })) },
    "tools/call": { content: [{ type: "text", text: "called " + params?.name }] },
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: "Unknown" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});`;

/** Has the model make each call as the agent that `send` addresses, and checks each result. */
async function expectCalls({ server, sh, results }, send, cases) {
  server.enqueue({ calls: cases.map(([made]) => made) }, "Done.");
  await sh(send);
  expect(results(cases.length)).toEqual(cases.map(([, pattern]) => expect.stringMatching(pattern)));
}

describe.runIf(hasBubblewrap())("an agent", () => {
  test.each(["sandbox", "allow"])(
    "sees the same files through file tools and shell in %s mode",
    async (approval_mode) => {
      const config = { approval_mode, denied_paths: ["private"] };
      const stage = await agentStage({ config, files: { "private/plan.txt": "hidden plan", ".env": "A=dummy-value" } });
      const { scratch, sh, sessionDir } = stage;
      const outside = join(scratch.home, "diary.txt");
      scratch.write(outside, "dear diary");
      symlinkSync(outside, scratch.path("link"));
      await sh("ctx agent start coder --session default");
      await expectCalls(stage, "ctx send coder go", [
        [
          bash("pwd; echo $HOME $CTX_AGENT; git status --short; node -p 6*7"),
          /^\/workspace\n\/home\/agent coder\n\?\? link\n42/,
        ],
        [write("/workspace/a.txt"), /a\.txt/],
        [write("~/note"), /note/],
        [bash("cat a.txt ~/note; echo scratch > /tmp/s; echo made > /workspace/b.txt"), /^new\nnew/],
        [read("/tmp/s"), /scratch/],
        [call("grep_files", { pattern: "new", path: "/home/agent" }), /^\/home\/agent\/note:1:new/],
        [write(".git/hooks/pre-commit"), /read-only/],
        [bash("echo x > /workspace/.git/planted"), /Read-only file system/],
        [read(outside), /outside what this agent sees|does not exist/],
        [read("link"), /outside what this agent sees|does not exist/],
        [bash(`cat ${outside} link; ls ${scratch.project}`), /(No such file.*){3}/s],
        [read("/workspace/private/plan.txt"), /denied_paths/],
        [bash("cat /workspace/private/plan.txt"), /denied_paths/],
        [bash("grep -rs -e hidden -e dummy /workspace || echo nothing"), /^nothing|^Refused/],
        [call("bash", { command: "true", unsandboxed: true }), /cannot leave its sandbox/],
        [bash("cd ~"), /now in \/home\/agent/],
        [bash("ls"), /^note/],
      ]);
      expect([scratch.read("b.txt"), readFileSync(join(sessionDir("coder"), "../../root/note"), "utf8")]).toEqual([
        "made\n",
        "new\n",
      ]);
      expect(scratch.git("status", "--short")).toBe("?? a.txt\n?? b.txt\n?? link\n");
    },
  );

  test("sees only its mounts and shared spaces, and reads a file only when it asks for it", async () => {
    const stage = await agentStage({ files: { "assets/screenshot.png": PIXEL, "docs/DESIGN.md": "The design." } });
    const { server, sh } = stage;
    await sh(`
      ctx agent start coder --session image-review --no-default-workspace \\
        --mount "$PWD/assets" /input ro --mount "$PWD/docs" /docs ro --cwd /docs
      ctx agent start coder --session review --no-default-workspace \\
        --mount "$PWD" /workspace rw --mount "$PWD/docs" /docs ro --cwd /workspace
      mkdir -p "$(ctx path shared project-a)/input" "$(ctx path shared other)"
      cp docs/DESIGN.md "$(ctx path shared project-a)/input/"
      ctx agent new reviewer --shared project-a:read`);
    await expectCalls(
      stage,
      'ctx send coder --session image-review "Inspect /input/screenshot.png and use /docs/DESIGN.md"',
      [
        [read("DESIGN.md"), /The design/],
        [read("../input/screenshot.png"), /screenshot\.png/],
        [read("/workspace/sum.js"), /outside what this agent sees/],
        [write("/docs/x"), /read-only/],
        [bash("pwd; ls /input /workspace; touch x"), /^\/docs\n.*No such file.*screenshot\.png.*Read-only/s],
      ],
    );
    expect(server.requests.map(({ raw }) => String(raw).includes(PIXEL.toString("base64")))).toEqual([false, true]);
    await expectCalls(stage, "ctx send coder --session review go", [
      [bash("touch /workspace/docs/x && ls /docs; touch /docs/y"), /DESIGN\.md\nx\n.*Read-only/s],
    ]);
    await expectCalls(stage, 'ctx send reviewer "Inspect /ctx/shared/project-a/input/DESIGN.md"', [
      [read("/ctx/shared/project-a/input/DESIGN.md"), /The design/],
      [call("list_files", { path: "/ctx/shared/other" }), /outside what this agent sees/],
    ]);
  });

  test("can read the history of a linked worktree, but not its main checkout", async () => {
    const stage = await agentStage();
    await expectCalls(stage, "git worktree add -q ../linked; cd ../linked; ctx send coder go", [
      [bash("git log --oneline; git commit --allow-empty -m more"), /Add sum.*Read-only/s],
      [bash(`cat ${stage.scratch.path("sum.js")}`), /No such file/],
    ]);
  });

  test("is capped by perm, by policy and by its parent, from the next call on", async () => {
    const stage = await agentStage();
    await stage.sh("ctx agent start coder; chmod 400 $R/agent/coder.d/perm");
    await expectCalls(stage, "ctx send coder go", [
      [read("sum.js"), /function|=>/],
      [write("a"), /coder\.d\/perm rules out write/],
      [bash("ls"), /coder\.d\/perm rules out shell/],
    ]);
    await expectCalls(
      stage,
      "chmod 700 $R/agent/coder.d/perm; chmod 600 $R/agent/architect.d/perm; ctx send coder go",
      [
        [write("a"), /^(?!Refused)/],
        [bash("ls"), /architect\.d\/perm rules out shell.*no more than its parent/],
      ],
    );
    await expectCalls(
      stage,
      'echo "allow architect_t tool:fs.read execute" > $R/agent/architect.d/policy; ctx send coder go',
      [
        [read("a"), /new/],
        [write("b"), /turned off/],
      ],
    );
    expect(await stage.sh("echo fs.write b x | ctx agent attach coder")).toContain(
      "architect.d/policy does not allow fs.write",
    );
    expect(stage.scratch.exists("b")).toBe(false);
  });

  test("has tsh and the queue in its shell, under the policy of its lineage", async () => {
    const stage = await agentStage({ files: { shout: "#!/bin/sh\ntr a-z A-Z\n" } });
    await stage.sh(`install shout $(ctx path home)/tool/; ctx agent apply coder --shared work:write
      ctx queue put work "the task" --name one; ctx agent start coder
      ctx agent apply architect --tool shell.exec,fs.read,shout`);
    await expectCalls(stage, "ctx send coder go", [
      [bash("tsh --list"), /^fs\.read\nshell\.exec\nshout$/],
      [bash("/ctx/tool/fs.read sum.js | tsh shout"), /FUNCTION|=>/],
      [bash("tsh fs.write a b"), /architect\.d\/policy does not allow fs\.write/],
      [bash("cat $(ctx queue claim work); ctx queue done work one fine"), /^the task$/],
      [bash("ls /ctx/agent; echo >> /ctx/agent/coder.d/policy"), /^architect\.d\ncoder\.d\n.*Read-only/s],
    ]);
    expect(await stage.sh("ctx queue list work")).toBe("one\tdone\n");
  });

  test("cannot reach past a mount by putting a link in its place", async () => {
    const stage = await agentStage({ files: { "docs/DESIGN.md": "The design." } });
    const outside = join(stage.scratch.home, "private");
    stage.scratch.write(join(outside, "diary.txt"), "dear diary");
    await stage.sh('ctx agent start coder --mount "$PWD/docs" /docs ro');
    await expectCalls(stage, "ctx send coder go", [
      [bash(`mv docs old && ln -s ${outside} docs && echo swapped`), /swapped/],
      [bash("cat /docs/*"), /has become a link/],
      [read("/docs/diary.txt"), /^(?!.*dear diary)/s],
    ]);
    const again = await stage.attempt("ctx agent stop coder; ctx send coder go");
    expect([again.code, again.stderr]).toEqual([2, expect.stringContaining("is a link in a folder that the agent")]);
  });

  test("does not see a tree that lies in its workspace", async () => {
    await expectCalls(await agentStage({ tree: "../project/own/ctx" }), "ctx send coder go", [
      [write("own/ctx/agent/coder.d/policy"), /read-only/],
      [bash("ls own/ctx | wc -l; mv own moved; touch own/ctx/x"), /^0\n.*busy.*Read-only/s],
      [bash("touch ~/a && tsh which fs.read"), /^\/ctx\/tool\/fs\.read/],
    ]);
  });

  test("loses agent.update and its folders with its parent", async () => {
    const stage = await agentStage();
    await stage.sh(
      "ctx agent apply coder --shared a:write; ctx agent start coder; ctx agent apply architect --tool '*'",
    );
    await expectCalls(stage, "ctx send coder go", [
      [call("agent_update", { file: "system.md", content: "Be brief." }), /Unknown tool/],
    ]);
    const refused = await stage.attempt("ctx agent apply architect --shared a:read; ctx send coder go");
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining('"allow architect_t shared:a write"')]);
  });

  test("has hooks and run_js in its view, and only the MCP tools that its policy names", async () => {
    const config = {
      tools: ["core", "code"],
      mcp_servers: { x: { command: process.execPath, args: ["-e", MCP_SERVER] } },
      permissions: { mcp__x__one: "allow", mcp__x__two: "allow" },
      hooks: { after_tool: [{ tools: ["write_file"], command: 'cat "$HOOK_FILE" -' }] },
    };
    const stage = await agentStage({ config });
    await stage.sh(`for name in architect coder; do ctx agent apply $name --tool '*,run_js,mcp__x__one'; done
      ctx agent start coder`);
    const exists = `require("fs").existsSync(${JSON.stringify(stage.scratch.project)})`;
    await expectCalls(stage, "ctx send coder go", [
      [write("a.txt"), /says:\nnew\n.*"cwd":"\/workspace".*"file":"\/workspace\/a\.txt"/],
      [call("run_js", { code: `[process.cwd(), ${exists}]` }), /'\/workspace', false/],
      [call("mcp_call", { name: "mcp__x__one" }), /^called one$/],
      [call("mcp_call", { name: "mcp__x__two" }), /policy does not allow mcp__x__two/],
    ]);
  });

  test("finds and calls the executables on its own path, and rewrites its prompt only with the grant", async () => {
    const stage = await agentStage();
    const { server, sh } = stage;
    await sh(`
      home=$R/home/$(id -u); mkdir -p $home/tool/shout.d extra
      printf '#!/bin/sh\\necho "$1 in $PWD"; tr a-z A-Z\\n' | tee $home/tool/shout > extra/sneak
      chmod +x $home/tool/shout extra/sneak; echo "Says it loudly." > $home/tool/shout.d/description
      echo "CTX_PATH=$PWD/extra" > $home/.tshrc
      echo 'I am {{agent}}. {{agent_instructions}}' > $R/agent/coder.d/prompt.template.md`);
    const tsh = (command, stdin) => call("tsh", { command, stdin });
    const update = call("agent_update", { file: "system.md", content: "Be brief." });
    await expectCalls(stage, "ctx send coder go", [
      [tsh("--list"), /^(?!.*sneak).*shout\tSays it loudly/s],
      [tsh("which shout"), /^\/ctx\/home\/\d+\/tool\/shout$/],
      [tsh("shout 'a; b'", "hello"), /^a; b in \/workspace\nHELLO$/],
      [tsh("sneak"), /not on CTX_PATH/],
      [update, /next run/],
    ]);
    expect(server.requests.at(-1).system).toMatch(/^I am coder\. You are coder/);
    expect(await sh("ctx agent prompt coder")).toBe("I am coder. Be brief.\n");
    await expectCalls(stage, "ctx send coder again", [[tsh("help shout"), /loudly/]]);
    expect(server.requests.at(-1).system).toBe("I am coder. Be brief.");
    await expectCalls(
      stage,
      'echo "allow reviewer_t tool:fs.read execute" > $R/agent/reviewer.d/policy; ctx send reviewer go',
      [
        [tsh("shout x"), /reviewer\.d\/policy does not allow shout/],
        [update, /Unknown tool/],
      ],
    );
  });
});

test("a start that cannot work says why and changes nothing", async () => {
  const { scratch, root, attempt, control, server, sessionDir } = await agentStage();
  const before = control("coder", "status");
  const missing = await attempt('ctx agent start coder --session x --mount "$PWD/nope" /in ro');
  expect([missing.code, missing.stderr]).toEqual([2, expect.stringMatching(/nope: it does not exist|bubblewrap/)]);
  mkdirSync(scratch.path("empty"));
  const env = { CTX_ROOT: root, PATH: scratch.path("empty") };
  const bare = await scratch.run(PROGRAM, ["agent", "start", "coder", "--session", "x"], { server, env });
  expect([bare.code, bare.stderr]).toEqual([2, expect.stringContaining("runs only inside bubblewrap")]);
  expect([control("coder", "status"), existsSync(sessionDir("coder", "x"))]).toEqual([before, false]);
});
