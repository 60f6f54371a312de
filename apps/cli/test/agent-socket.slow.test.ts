import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openJournal } from "@cambium/journal";
import { hasBubblewrap, waitFor } from "@cambium/testkit";
import { describe, expect, onTestFinished, test } from "vitest";
import { HAS_PTY, startPty } from "../../../tooling/terminal/pty.ts";
import { agentStage, call } from "./agent-stage.ts";

const jsonLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

describe.runIf(hasBubblewrap())("a started agent", () => {
  test("holds a conversation whose files are projections of the journal, until a purge", async () => {
    const files = {
      "AGENTS.md": "Use tabs.\n",
      ".agents/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidy up\n---\nBODY\n",
    };
    const { server, sh, control, sessionDir } = await agentStage({ files });
    server.enqueue({ calls: [call("read_file", { path: "/workspace/sum.js" })] }, "First.", "Second.");
    const answers = await sh(`
      ctx set agent/coder.d/system.md "You are a careful Rust coding agent."
      ctx agent start coder --session default --cwd /workspace >/dev/null
      ctx agent send coder --session default "round one: read the current task"
      ctx send coder "round two: continue from the previous turn"`);
    expect(answers).toMatch(/First\.\nSecond\.\n$/);
    expect(server.refusals).toEqual([]);
    const last = server.requests.at(-1);
    expect(last.extendsPrevious).toBe(true);
    expect(last.system).toMatch(/careful Rust.*Use tabs.*Directory: \/workspace/s);
    expect([control("coder", "status"), JSON.parse(control("coder", "log").split("\n").at(-1)).type]).toEqual([
      "ready",
      "agent.start",
    ]);

    const file = (name) => readFileSync(join(sessionDir("coder"), name), "utf8");
    const history = await sh("ctx agent history coder --session default");
    expect(history).toBe(file("messages.jsonl"));
    expect(jsonLines(history).map(({ role }) => role)).toEqual([
      "user",
      "assistant",
      "tool",
      "assistant",
      "user",
      "assistant",
    ]);
    expect([await sh("ctx agent output coder"), file("latest.md")]).toEqual(["Second.\n", "Second.\n"]);
    expect(file("AGENTS.md")).toContain('from="/workspace/AGENTS.md">\nUse tabs.');
    expect(file("SKILLS.md")).toMatch(/tidy: Tidy up \[\/workspace\/\.agents\/skills\/tidy\/SKILL\.md/);
    expect(file("SKILLS.md")).not.toContain("BODY");
    const { steps } = JSON.parse(await sh("ctx agent trajectory coder"));
    const step = steps.find(({ tool_calls }) => tool_calls);
    expect(step.observation.results[0].source_call_id).toBe(step.tool_calls[0].tool_call_id);

    await sh(
      `ctx agent stop coder; rm "${sessionDir("coder")}/messages.jsonl"; ctx agent start coder; ctx agent stop coder`,
    );
    expect(file("messages.jsonl")).toBe(history);
    expect([control("coder", "status"), control("coder", "pid")]).toEqual(["dead", ""]);
    await sh("ctx sessions purge agent:coder:default --yes");
    expect(readdirSync(sessionDir("coder")).filter((name) => /\.(md|jsonl)$/.test(name))).toEqual([]);
  });

  test("speaks the protocol: bad frames, resends, approvals, cancels and resuming", async () => {
    const { server, sh, root, connect, control, scratch } = await agentStage({
      config: { permissions: { "bash(touch *)": "ask" } },
    });
    await sh("ctx agent start coder");
    expect(statSync(join(root, "agent/coder.sock")).mode & 0o777).toBe(0o600);
    const first = await connect("coder");
    first.socket.write(`nonsense\n{"op":"fly"}\n${"x".repeat(2 ** 20 + 1)}\n{"op":"cancel","id":"no"}\n`);
    first.write({ op: "send", id: "bad", session: "a/b", input: "hi" });
    first.write({ op: "resume", session: "never" });
    await waitFor(() => first.frames.length === 6);
    expect(first.frames.map(({ code }) => code).sort()).toEqual([
      "EBADMSG",
      "EINVAL",
      "EINVAL",
      "EMSGSIZE",
      "ENOENT",
      "ESRCH",
    ]);
    expect(server.requests).toEqual([]);

    server.enqueue({ calls: [call("bash", { command: "touch made" })] }, "Made.");
    first.write({ op: "send", id: "1", session: "default", input: "make it" });
    const question = await first.wait({ type: "approval_request", run: "1" });
    const { cursor } = await first.wait({ type: "start" });
    expect(control("coder", "status")).toBe("busy");
    first.socket.destroy();

    const second = await connect("coder");
    second.write({ op: "send", id: "2", input: "never mind" });
    second.write({ op: "cancel", id: "2" });
    await second.wait({ type: "done", run: "2", status: "cancelled" });
    second.write({ op: "resume", session: "default", after: cursor });
    await second.wait({ type: "approval_request", id: question.id });
    second.write({ op: "approve", run: "1", id: question.id, decision: "allow" });
    await second.wait({ type: "ok", op: "resume" });
    expect(second.frames.flatMap(({ run, cursor, type }) => (run === "1" && cursor ? [type] : []))).toEqual([
      "message",
      "tool_call",
      "approval_request",
      "tool_result",
      "message",
      "done",
    ]);
    expect(scratch.exists("made")).toBe(true);

    const again = jsonLines(await sh(`echo '{"op":"send","id":"1","input":"make it"}' | nc -NU "$R/agent/coder.sock"`));
    expect(again.at(-1)).toMatchObject({ type: "done", status: "done", text: "Made." });
    expect(server.requests).toHaveLength(2);

    server.enqueue({ text: "Late.", fault: { type: "hang" } });
    second.write({ op: "send", id: "3", input: "wait" });
    await server.waitForRequest(3);
    second.write({ op: "cancel", id: "3" });
    await second.wait({ type: "done", run: "3", status: "cancelled" });
  });

  test("serves nc from a tree too deep for a socket's name, and a stale pid stops no other process", async () => {
    const { sh, root, control, scratch } = await agentStage({ tree: `${"deep/".repeat(25)}ctx` });
    const pongs = await sh(`
      ctx agent start coder >/dev/null & ctx agent start coder --session other >/dev/null; wait $!
      echo '{"op":"ping"}' | nc -NU "$(readlink "$R/agent/coder.sock")"
      cd "$R/agent"; echo '{"op":"ping"}' | nc -NU coder.sock`);
    const pid = Number(control("coder", "pid"));
    expect(jsonLines(pongs)).toMatchObject([
      { type: "pong", pid },
      { type: "pong", pid },
    ]);
    expect(statSync(join(root, "agent/coder.sock")).mode & 0o777).toBe(0o600);

    process.kill(pid, "SIGKILL");
    const bystander = scratch.start("sleep", ["100"]);
    writeFileSync(join(root, "agent/coder.d/pid"), `${bystander.pid}\n`);
    await sh("ctx agent stop coder");
    expect(control("coder", "status")).toBe("dead");
    expect(existsSync(join(root, "agent/coder.sock"))).toBe(false);
    expect((await bystander.kill("SIGUSR2")).signal).toBe("SIGUSR2");
  });

  test("forgets a crashed run's pid as soon as it starts again, even if that start fails", async () => {
    const { sh, control, scratch, root } = await agentStage();
    const bystander = scratch.start("sleep", ["100"]);
    writeFileSync(join(root, "agent/coder.d/pid"), `${bystander.pid}\n`);
    writeFileSync(join(root, "agent/coder.d/status"), "ready\n");
    writeFileSync(join(root, "agent/coder.d/model"), "no/such/model\n");
    expect(await sh("ctx agent start coder 2>&1 || echo refused")).toContain("refused");
    expect([control("coder", "status"), control("coder", "pid")]).toEqual(["dead", ""]);
  });

  test("is watched and typed to through agent.sh, and runs once as a file", async () => {
    const { server, sh, start, scratch, sessionDir } = await agentStage();
    expect(await sh("agent.sh --help; ctx agent start coder")).toContain("--attach");
    const watcher = start(["agent", "watch", "coder", "--session", "default"]);
    await watcher.waitForOutput("session default");
    watcher.write("fs.write watched.txt no\n");

    server.enqueue("One.", "Two.", "Three.", "Alone.");
    const said = await sh(`
      agent.sh coder "summarize this repository"
      echo "go on" | agent.sh --chat coder
      echo more | agent.sh --resume coder
      echo "just once" | "$R/agent/coder" --really`);
    expect(said).toBe("One.\nTwo.\nThree.\nAlone.\n");
    expect(server.requests[2].text).toContain("summarize this repository");
    expect(server.requests[3].text).toContain("--really\n\njust once");
    expect(server.requests[3].text).not.toContain("summarize");
    expect(readFileSync(join(sessionDir("coder"), "../index/current"), "utf8")).toBe("default\n");

    const typed = await sh(
      `printf '%s\\n' 'fs.write typed.txt yes' "shell.exec 'echo \\$PWD \\$HOME'" | agent.sh --attach coder`,
    );
    expect(typed).toContain("/workspace /home/agent");
    await watcher.waitForOutput("/workspace /home/agent");
    expect(watcher.stdout).toContain("> summarize this repository\nOne.\n");
    expect([scratch.exists("typed.txt"), scratch.exists("watched.txt")]).toEqual([true, false]);
    await sh("ctx agent stop architect");
    expect((await watcher.exited).code).toBe(0);
  });

  test("runs one message in another directory, and closes idle sessions without losing them", async () => {
    const { server, sh, connect, results, scratch } = await agentStage();
    await sh("ctx agent start coder");
    const client = await connect("coder");
    async function send(id, more, ...script) {
      server.enqueue(...script, "Done.");
      client.write({ op: "send", id, input: `message ${id}`, session: "default", ...more });
      await client.wait({ type: "done", run: id, status: "done" });
    }
    const pwd = { calls: [call("bash", { command: "pwd" })] };
    await send("away", { cwd: "/home/agent" }, pwd);
    await send("back", {}, pwd);
    expect(results(2)).toEqual(["/home/agent", "/workspace"]);
    expect(server.requests.at(-1).text).toContain("The project directory is now /workspace.");
    expect(server.requests.at(-1).text).not.toContain(scratch.project);
    client.write({ op: "send", id: "out", input: "no", cwd: "/etc" });
    await client.wait({ type: "error", code: "ENOENT", run: "out" });

    for (let each = 0; each < 16; each++) await send(`s${each}`, { session: `s${each}` });
    const journal = await openJournal(join(scratch.cambiumHome, "cambium.db"));
    onTestFinished(journal.close);
    const isOpen = async (name) => journal.owned((await journal.find(`agent:coder:${name}`)).id);
    expect([await isOpen("default"), await isOpen("s0")]).toEqual([false, true]);
    await send("again", {});
    expect(server.requests.at(-1).text).toContain("message away");
  });

  test("is dead after a crash, never runs the cut-off message again, and leaves no credential in the tree", async () => {
    const { server, sh, connect, control, scratch } = await agentStage();
    const token = `ghp_${"a1B2c3".repeat(6)}`;
    server.enqueue(
      { calls: [call("bash", { command: `env # ${token}` })] },
      { calls: [call("bash", { command: "echo ran >> ran; sleep 100" })] },
    );
    await sh("ctx agent start coder");
    const first = await connect("coder");
    const request = { op: "send", id: "1", input: `Use ${token}` };
    first.write(request);
    first.write({ op: "approve", run: "1", id: (await first.wait({ type: "approval_request" })).id, decision: "deny" });
    await waitFor(() => scratch.exists("ran"));
    process.kill(Number(control("coder", "pid")), "SIGKILL");
    expect(await sh("ctx agent status coder; ctx agent start coder")).toMatch(/^dead\n/);

    const second = await connect("coder");
    second.write(request);
    await second.wait({ type: "done", run: "1" });
    expect(second.frames.findLast(({ type }) => type === "tool_result").outcome).toBe("unknown");
    expect([scratch.read("ran"), server.requests.length]).toEqual(["ran\n", 2]);
    expect(await sh(`grep -rl ${token} "$R" || true`)).toBe("");
  });

  test("is stopped by tool/agent.stop where there is one, and ends when its socket is removed", async () => {
    const { sh, control } = await agentStage();
    const said = await sh(`
      printf '#!/bin/sh\\necho "stopping $1"; exec ctx agent stop "$1"\\n' > $R/tool/agent.stop; chmod +x $R/tool/agent.stop
      ctx agent start worker >/dev/null; ctx agent stop worker
      ctx agent start coder >/dev/null; rm $R/agent/coder.sock`);
    expect(said).toBe("stopping worker\nworker\tdead\n");
    await waitFor(() => control("coder", "status") === "dead");
  });

  test.runIf(HAS_PTY)("has the terminal interface as its chat, and a terminal of its own", async () => {
    const { server, sh, scratch, env } = await agentStage({ config: { approval_mode: "ask" } });
    server.enqueue(
      { calls: [call("bash", { command: "pwd > where" })] },
      "Written.",
      {
        text: "Late and slow.",
        fault: { type: "silence", after: 1 },
      },
      "Seen.",
    );
    await sh("ctx agent start coder");
    const open = (action) => {
      const pty = startPty(["ctx", "agent", action, "coder"], { cwd: scratch.project, env });
      onTestFinished(pty.stop);
      return pty;
    };
    const chat = open("chat");
    await chat.sees("ask mode");
    await chat.enter("where are you");
    await chat.sees("Yes, once");
    chat.write("y");
    await chat.sees("Written.");
    expect(scratch.read("where")).toBe("/workspace\n");
    await chat.enter("take your time");
    await chat.sees("● La");
    chat.write("\x03");
    await chat.sees("Interrupted.");
    chat.write("/clear");
    await chat.sees("› /clear");
    chat.write("\r");
    await chat.sees("An agent's chat has /compact");
    await chat.sees(/─\n› \/clear/);
    chat.write("\x15");
    await chat.enter("!cat where; echo 'in' $HOME");
    await chat.sees("in /home/agent");

    // A change of its view opens the session anew, under the chat.
    await sh("ctx agent apply coder --shared notes:read; ctx send coder 'from a script'");
    await chat.sees(/› from a script\s+● Seen\./);
    await chat.enter("/quit");
    expect(await chat.exited).toEqual({ code: 0, restored: true });

    const terminal = open("attach");
    await terminal.sees("[cancelled]");
    await terminal.enter("fs.read where");
    await terminal.sees(/tsh\$ fs\.read where\n1\s+\/workspace\ntsh\$/);
    expect(terminal.text().match(/fs\.read where/g)).toHaveLength(1);
    terminal.write("\x04");
    expect(await terminal.exited).toEqual({ code: 0, restored: true });
  });
});
