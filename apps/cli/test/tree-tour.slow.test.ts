import { hasBubblewrap } from "@cambium/testkit";
import { describe, expect, onTestFinished, test } from "vitest";
import { HAS_PTY, startPty } from "../../../tooling/terminal/pty.ts";
import { agentStage, call } from "./agent-stage.ts";

const HOME = `home/${process.getuid()}`;
const SLOW = { timeout: 120_000 };

const PROFILE = `schema: cortexfs.agent.profile/v1
name: reviewer
description: code review agent
instructions: Review diffs carefully.
model: openai/gpt-5.6
tools: [fs.read]
parent: agent:architect
`;

const ROUTES = `group(proxy) -> http(http://127.0.0.1:8080/v1), key(office)
group(local-socket) -> unix(/run/user/1000/cortexfs/proxy/openai.sock), key(local)

dip(198.51.100.45) -> direct
# dip(203.0.113.43) -> JP
domain(bestproxy.com) -> proxy
pname(NetworkManager, systemd-resolved, dnsmasq) -> must_direct
dip(geoip:private) -> direct
dip(geoip:cn) -> direct
domain(geosite:cn) -> direct
model(embedding-*) -> local-socket
fallback: proxy
`;

test("objects are listed, models run as files, and providers and routes appear in the tree", SLOW, async () => {
  const { sh, attempt, server, scratch, root } = await agentStage({ tree: "it's a tree" });
  expect(await sh("ctx bootstrap; ctx bootstrap --check; ctx bootstrap --dry-run")).toBe(
    `${root} is up to date.\n`.repeat(3),
  );
  const check = await attempt('rm "$R/tool/fs.read"; ctx bootstrap --check');
  expect([check.code, check.stdout.split("\n")[0]]).toEqual([1, "create tool/fs.read"]);
  expect((await sh("ctx bootstrap; ctx ls model; ctx ls agent; ctx ls tool; ctx path")).split("\n")).toEqual(
    expect.arrayContaining(["main", "debug/echo", "coder", "fs.read", root]),
  );

  server.enqueue("A summary.");
  expect(await sh('"$R/model/debug/echo" "hello cortex"; echo "summarize this file" | "$R/model/main"')).toBe(
    "hello cortex\nA summary.\n",
  );
  expect(server.requests).toMatchObject([{ text: "summarize this file", tools: [] }]);
  expect(await sh("ctx trace; ctx sessions")).toMatch(/reply .*A summary\..*\nmodel:\w+ [^\n]*summarize this file/s);
  expect(await sh('ln -sfn debug/echo "$R/model/main"; echo two | "$R/model/main" one -')).toBe("one two\n");

  const presets = await sh(`ctx provider preset list; ctx provider preset show google
    for name in codex openai anthropic google; do ctx provider preset install $name; done
    ctx provider auth methods codex; ctx ls model; "$R"/model/anthropic/*[!d] --status`);
  expect(presets).toMatch(/^openai\/gpt.*[\s\S]*\nunconfigured\n$/m);
  expect(presets).not.toMatch(/^codex\//m);

  scratch.write("routes", ROUTES);
  expect(await sh("ctx set model/route < routes; ctx cat model/route")).toBe(ROUTES);
  expect(await sh("ctx provider route")).toContain("route:8");
  expect((await attempt("ctx set model/route 'model(x) -> nowhere'")).stderr).toContain("model/route:1:");
  expect((await attempt('test -n "$LLM_API_KEY"; grep -RF -- "$LLM_API_KEY" "$R"')).code).toBe(1);
});

test("agents are made from flags, profiles and an Eve project, and customised with Unix tools", SLOW, async () => {
  const files = {
    ".cortexfs/agents/reviewer/agent.yaml": PROFILE,
    "my-eve-agent/agent/instructions.md": "Answer about the weather.\r\n",
    "my-eve-agent/agent/agent.ts":
      'require("fs").writeFileSync("ran", "");\nexport default defineAgent({ model: "debug/echo" });',
    "my-eve-agent/agent/tools/get_weather.ts": "",
  };
  const { sh, attempt, control, scratch } = await agentStage({ files });
  await sh(`ctx agent new reviewer --model openai/gpt-5.6 --tool fs.read
    ctx agent new reviewer --label reviewer_t --shared project-a:read --mount "$PWD" /work ro
    ctx agent new --from .cortexfs/agents/reviewer/agent.yaml
    ctx agent apply reviewer --from reviewer`);
  expect(["model", "policy", "mount", "system.md"].map((file) => control("reviewer", file))).toEqual([
    "openai/gpt-5.6",
    "allow reviewer_t tool:fs.read execute\nallow reviewer_t shared:project-a read",
    `${scratch.project}\t/work\tro`,
    "Review diffs carefully.",
  ]);
  expect(await sh("ctx agent status reviewer")).toMatch(
    /^idle\nmodel=openai\/gpt-5.6\nlife=owned\nparent=agent:architect\nchildren=0\npid=-\nuid=\d+\ngid=\d+\ngroups=.+\nroot=.+\ncwd=\/workspace\n$/,
  );
  expect(await sh("ctx agent env reviewer")).toContain("HOME=/home/agent\n");
  expect(
    await sh("for mode in 400 700; do chmod $mode $R/agent/reviewer.d/perm; ls -l $R/agent/reviewer.d/perm; done"),
  ).toMatch(/^-r-----.*\n-rwx---/);

  await sh("ctx agent new --from ./my-eve-agent; ctx agent apply reviewer --from ./my-eve-agent");
  expect(await sh("ctx agent ps")).toContain(
    "  my-eve-agent [idle] model=debug/echo\n  reviewer [idle] model=debug/echo\n",
  );
  expect(control("reviewer", "description")).toContain("tools: get_weather");
  expect(scratch.exists("ran")).toBe(false);

  const prompt = await sh(`ctx cat agent/coder.d/system.md
    ctx set agent/coder.d/system.md "You are a careful Rust coding agent."
    ctx cat agent/coder.d/prompt.template.md; ctx agent prompt coder`);
  expect(prompt).toMatch(
    /parent integrator[\s\S]*\{\{agent_instructions\}\}[\s\S]*You are a careful Rust coding agent\./,
  );

  expect(await attempt("ctx agent new a/b")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("without a slash"),
  });
  expect((await attempt("ctx agent new typo --tool fs.raed,git_diff")).stderr).toMatch(
    /^cambium: fs\.raed is not on.*\n$/,
  );
  scratch.write("create", "#!/bin/sh\ncat > request.json\nctx agent new made\n");
  expect(await sh("install create $R/tool/agent.create; ctx agent new made --life detached")).toBe(
    "Created agent/made.\n",
  );
  expect(JSON.parse(scratch.read("request.json"))).toEqual({ name: "made", life: "detached" });
});

test("tools run through tsh and as files, and a shared space carries a queue", SLOW, async () => {
  const { sh, scratch, root } = await agentStage({ files: { shout: "#!/bin/sh\ntr a-z A-Z\n" } });
  await sh(`install shout $R/${HOME}/tool/; echo CTX_PATH=/ctx/tool:/ctx/${HOME}/tool > $R/${HOME}/.tshrc`);
  expect(await sh("CTX_PATH=/nowhere tsh --list")).toMatch(/^fs\.read\n[\s\S]*^shout\n/m);
  expect(await sh("tsh which fs.read; tsh help fs.read")).toBe(
    `${root}/tool/fs.read\nfs.read\nRead a file.\nfs.read PATH [OFFSET] [LIMIT]\n`,
  );
  await sh("$R/tool/fs.read sum.js | tsh shout | tsh fs.write loud.js");
  expect(scratch.read("loud.js")).toBe(scratch.read("sum.js").toUpperCase());
  expect(await sh(`printf '%s\\n' "fs.list . 'loud*'" "fs.grep ^.... loud.js" | tsh`)).toMatch(/^loud\.js\n\d+:/);

  const claims = await sh(`cd "$(ctx path shared project-a)"; ls queue | xargs
    echo task > queue/inbox/one; mv queue/inbox/one queue/pending/
    for each in 1 2 3; do ctx queue claim project-a & done; wait
    ctx queue done project-a one fine; ctx queue list project-a`);
  expect(claims).toBe(
    `claimed done failed inbox lease pending\n${root}/shared/project-a/queue/claimed/one\none\tdone\n`,
  );
});

test.runIf(HAS_PTY)("at a terminal, tsh lends it to a tool and outlives an interrupted one", SLOW, async () => {
  const { scratch, env } = await agentStage();
  const shell = startPty(["tsh"], { cwd: scratch.project, env });
  onTestFinished(shell.stop);
  await shell.sees("tsh>");
  await shell.enter("shell.exec 'echo who$?; read name; echo hello $name; exec sleep 100'");
  await shell.sees("who0");
  await shell.enter("you");
  await shell.sees("hello you");
  shell.write("\x03");
  await shell.sees(/hello you\n.*tsh>/);
  await shell.enter("which fs.read");
  await shell.sees(/tool\/fs\.read\ntsh>/);
  shell.write("\x04");
  expect(await shell.exited).toEqual({ code: 0, restored: true });
});

describe.runIf(hasBubblewrap())("a started agent", () => {
  test("holds a conversation through commands, nc and agent.sh", SLOW, async () => {
    const { sh, server } = await agentStage({ files: { "AGENTS.md": "Keep it short." } });
    server.enqueue("First.", "Second.", "Third.", "Fourth.", "Fifth.");
    const smoke = await sh(`ctx agent start coder --session default --cwd /workspace
      ctx agent send coder --session default "round one: read the current task"
      ctx agent send coder --session default "round two: continue from the previous turn"
      ctx agent history coder --session default; ctx agent output coder --session default`);
    expect(smoke).toMatch(/First\.\nSecond\.\n.*round one[\s\S]*\nSecond\.\n$/);
    expect(server.requests[1].text).toContain("First.");
    expect(await sh("ctx agent status coder; ctx agent ps")).toMatch(/^ready\n[\s\S]*coder \[ready\] pid=\d+/);

    const events = await sh(`cd $R/agent; echo '{"op":"send","id":"1","input":"by socket"}' | nc -NU coder.sock`);
    expect(JSON.parse(events.trim().split("\n").at(-1))).toMatchObject({ type: "done", text: "Third." });
    expect(await sh("cd $R/home/$(id -u)/agent/coder/session/default; cat AGENTS.md SKILLS.md")).toContain(
      "Keep it short.",
    );
    expect(await sh("ctx agent history coder | wc -l; ctx agent output coder")).toBe("6\nThird.\n");
    expect(JSON.parse(await sh("ctx agent trajectory coder")).schema_version).toMatch(/^ATIF/);

    const front =
      await sh(`mkdir -p ~/.local/bin; install -m 0755 $R/bin/agent.sh ~/.local/bin/agent.sh; PATH=~/.local/bin:$PATH
      agent.sh --help
      agent.sh coder "summarize this repository"; agent.sh --session default coder "inspect the failing test"
      for flag in "" --chat --resume; do agent.sh $flag coder < /dev/null; done
      echo fs.list | agent.sh --attach coder; echo fs.list | ctx agent attach coder --session default`);
    expect(front).toMatch(/Fourth\.\nFifth\.\n[\s\S]*sum\.js[\s\S]*sum\.js/);
    const watched = await sh(`agent.sh --watch coder > a & ctx agent watch coder --session default > b &
      until [ -s a ] && [ -s b ]; do sleep 0.1; done; ctx agent stop coder; wait; cat a b; ctx agent status coder`);
    expect(watched).toMatch(/session default[\s\S]*session default[\s\S]*^dead$/m);
  });

  test("is given files by path, in its workspace, its mounts and a shared space", SLOW, async () => {
    const files = {
      "assets/screenshot.png": "in assets",
      "screenshot.png": "in the space",
      "docs/DESIGN.md": "The design.",
    };
    const { sh, server, results } = await agentStage({ files });
    async function reads(path, script) {
      server.enqueue({ calls: [call("read_file", { path })] }, "Seen.");
      await sh(script);
      return results(1)[0];
    }
    expect(
      await reads(
        "/workspace/assets/screenshot.png",
        `ctx agent start coder --session default
        ctx send coder "Analyze /workspace/assets/screenshot.png and summarize UI issues"`,
      ),
    ).toContain("in assets");
    expect(
      await reads(
        "DESIGN.md",
        `ctx agent start coder --session image-review --no-default-workspace \
          --mount "$PWD/assets" /input ro --mount "$PWD/docs" /docs ro --cwd /docs
        ctx send coder --session image-review "Inspect /input/screenshot.png and use /docs/DESIGN.md"`,
      ),
    ).toContain("The design.");
    expect(
      await reads(
        "/docs/DESIGN.md",
        `ctx agent start coder --session review --no-default-workspace \
          --mount "$PWD" /workspace rw --mount "$PWD/docs" /docs ro --cwd /workspace
        ctx send coder Look`,
      ),
    ).toContain("The design.");
    expect(
      await reads(
        "/ctx/shared/project-a/input/screenshot.png",
        `mkdir -p "$(ctx path shared project-a)/input"
        cp screenshot.png "$(ctx path shared project-a)/input/"
        ctx agent new reviewer --shared project-a:read
        ctx send reviewer "Inspect /ctx/shared/project-a/input/screenshot.png"
        ctx agent start reviewer --session default; ctx agent stop reviewer`,
      ),
    ).toContain("in the space");
  });
});
