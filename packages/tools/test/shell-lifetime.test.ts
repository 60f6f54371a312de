import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { hasBubblewrap, startProgram, waitFor } from "@cambium/testkit";
import { describe, expect, test } from "vitest";
import { FAMILY, OPEN, openShell, pidsIn, running } from "./shell-fixture.ts";

const UNTIL_GO = "until [ -e go ]; do sleep 0.02; done";
const go = (project: string): void => writeFileSync(join(project, "go"), "");

describe("the whole process tree ends", () => {
  test("at a timeout, with the output so far, even if a child ignores TERM", async () => {
    const { bash, project } = openShell();
    const stubborn = `sh -c 'trap "" TERM; echo $$ >> pids; exec sleep 300' &`;
    const result = await bash({ command: `echo partial; sleep 300 & echo $! >> pids; ${stubborn} wait`, timeout: 1 });
    expect(result).toMatchObject({ ok: false, text: "partial\n[killed at its timeout of 1 s]" });
    expect(running(await pidsIn(project, 1))).toEqual([]);
  });

  test("at the ceiling, when the timeout is longer", async () => {
    const { text } = await openShell({ limits: { max_timeout: 0.05 } }).bash({
      command: "sleep 300",
      timeout: 120_000,
    });
    expect(text).toMatch(/timeout of 0.05 s.*\n.*longest timeout allowed/);
  });

  test("on an interrupt, after a chance to clean up, while other commands go on", async () => {
    const { bash, background, project } = openShell();
    await bash({ command: "sleep 300", background: true });
    const interrupt = new AbortController();
    const result = bash(`trap 'echo cleaned; exit' TERM; echo begun; ${FAMILY}`, interrupt.signal);
    const pids = await pidsIn(project);
    expect(running(pids)).toHaveLength(6);
    interrupt.abort();
    expect(await result).toMatchObject({
      ok: false,
      text: expect.stringMatching(/^begun\n.*cleaned\n\[interrupted\]$/s),
    });
    expect(running(pids)).toEqual([]);
    expect((await background({})).text).toMatch(/^r1: sleep 300 \(running/);
  });

  test("when the session closes, without a note", async () => {
    const { bash, close, notes, project } = openShell();
    await bash({ command: FAMILY, background: true });
    const pids = await pidsIn(project);
    await close();
    expect(running(pids)).toEqual([]);
    expect(notes).toEqual([]);
  });

  test("when the runner closes, daemons included and not before", async () => {
    const { bash, runner, project } = openShell();
    await bash(`(${FAMILY}) >/dev/null 2>&1 &`);
    const pids = await pidsIn(project);
    await bash("true");
    expect(running(pids)).toHaveLength(6);
    await runner.close();
    expect(running(pids)).toEqual([]);
    expect((await bash("echo again")).text).toBe("again");
  });

  test("when its owner is killed, and nothing is left on disk", async () => {
    const { project } = openShell();
    mkdirSync(join(project, "tmp"));
    mkdirSync(join(project, "place"));
    const script = `
      import { createRunner } from ${JSON.stringify(import.meta.resolve("../src/shell/runner.ts"))};
      const sandbox = { id: "", confine: (launch) => ({ ...launch, placeholders: [process.cwd() + "/place"] }) };
      const exec = createRunner({ env: process.env }).exec({ cwd: ".", bounds: { sandbox } });
      exec.spawn(["bash", "-c", ${JSON.stringify(FAMILY)}], { onStdout() {} });`;
    await using owner = startProgram(
      process.execPath,
      ["--conditions=@cambium/source", "--input-type=module", "-e", script],
      {
        cwd: project,
        env: { PATH: process.env.PATH, TMPDIR: join(project, "tmp") },
      },
    );
    const pids = await pidsIn(project);
    await owner.kill("SIGKILL");
    await waitFor(() => readdirSync(join(project, "tmp")).length === 0);
    expect(running(pids)).toEqual([]);
    expect(existsSync(join(project, "place"))).toBe(false);
  });
});

describe("an owner that is killed while it writes", () => {
  // In a PID namespace of its own, since a failure would end every process in sight.
  test.runIf(hasBubblewrap()).each(["", "\n", "_"])("leaves a watchdog that heard %j to end nothing", (heard) => {
    const script = `
      import { spawn } from "node:child_process";
      import { once } from "node:events";
      import { Socket } from "node:net";
      import { startWatchdog } from ${JSON.stringify(import.meta.resolve("../src/shell/watchdog.ts"))};
      const bystander = spawn("sleep", ["300"], { env: { _: "bystander", PATH: process.env.PATH } });
      const ended = once(bystander, "exit");
      const { write } = Socket.prototype;
      Socket.prototype.write = function () { return write.call(this, ${JSON.stringify(heard)}); };
      const watchdog = startWatchdog("_TAG=");
      Socket.prototype.write = write;
      await watchdog.release();
      bystander.kill("SIGUSR2");
      console.log((await ended)[1]);`;
    const apart = ["--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"];
    const node = [process.execPath, "--input-type=module", "-e", script];
    expect(spawnSync("bwrap", [...apart, ...node], { encoding: "utf8" }).stdout).toBe("SIGUSR2\n");
  });

  test("leaves a program the whole of its input, and nothing in a TMPDIR that is relative", async () => {
    const { project } = openShell();
    mkdirSync(join(project, "tmp"));
    // It ignores the watchdog's TERM, and reads only once its owner has gone.
    const reader = `trap '' TERM; echo $$ > pids; while kill -0 $PPID; do :; done; wc -c > counting; mv counting count`;
    const script = `
      import { createRunner } from ${JSON.stringify(import.meta.resolve("../src/shell/runner.ts"))};
      const exec = createRunner({ env: process.env }).exec({ cwd: ".", bounds: {} });
      exec.spawn(["sh", "-c", ${JSON.stringify(`exec 2>&-; ${reader}`)}], { stdin: "x".repeat(2_000_000) });`;
    await using owner = startProgram(
      process.execPath,
      ["--conditions=@cambium/source", "--input-type=module", "-e", script],
      { cwd: project, env: { PATH: process.env.PATH, TMPDIR: "tmp" } },
    );
    await pidsIn(project, 1);
    await owner.kill("SIGKILL");
    await waitFor(() => readdirSync(join(project, "tmp")).length === 0);
    expect(readFileSync(join(project, "count"), "utf8").trim()).toBe("2000000");
  });
});

describe("the background", () => {
  test("takes a slow command, whose end comes as a note", async () => {
    const { bash, notes, project } = openShell({ limits: { background_after: 0.05 } });
    const result = await bash(`${UNTIL_GO}; echo finished; exit 2`);
    expect(result).toMatchObject({ ok: true, text: expect.stringContaining("continues in the background as r1") });
    go(project);
    await waitFor(() => notes.length > 0);
    expect(notes).toEqual([
      expect.stringMatching(/^Background command r1 \(until .*\) ended: exit code 2\..*\nfinished$/),
    ]);
  });

  test("does not take a command that has a timeout", async () => {
    const { bash } = openShell({ limits: { background_after: 0.01 } });
    expect((await bash({ command: "sleep 0.1; echo done", timeout: 50 })).text).toBe("done");
  });

  test("gives each piece of output once, and no note for an end that was waited for", async () => {
    const { bash, background, notes, project } = openShell();
    let seen = (await bash({ command: `echo one; ${UNTIL_GO}; echo two`, background: true })).text;
    await waitFor(async () => {
      seen += (await background({ id: "r1" })).text;
      return seen.includes("one\n");
    });
    expect((await background({ id: "r1" })).text).toMatch(/^\(no new output\)\n\[r1: running for \d+ s\]$/);
    const waiting = background({ id: "r1", wait: 50 });
    go(project);
    expect(await waiting).toMatchObject({ ok: true, text: "two\n[r1: exit code 0]" });
    expect(notes).toEqual([]);
  });

  test("kills on request", async () => {
    const { bash, background, project } = openShell();
    await bash({ command: FAMILY, background: true });
    const pids = await pidsIn(project);
    expect(await background({ id: "r1", kill: true })).toMatchObject({
      ok: true,
      text: expect.stringContaining("[r1: killed]"),
    });
    expect(running(pids)).toEqual([]);
  });

  test("keeps a timeout", async () => {
    const { bash, notes } = openShell();
    await bash({ command: "sleep 300", background: true, timeout: 0.4 });
    expect(await waitFor(() => notes[0])).toContain("killed at its timeout");
  });

  test("takes what a command leaves holding its output, which never reaches another command", async () => {
    const { bash, background, project } = openShell();
    expect((await bash(`(${UNTIL_GO}; echo late) & echo now`)).text).toMatch(/^now\n.*still running.*\n.*as r1/);
    expect((await bash(`touch go; sleep 0.1; echo other`)).text).toBe("other");
    go(project);
    expect((await background({ id: "r1", wait: 50 })).text).toBe("late\n[r1: exit code 0]");
  });

  test("answers an unknown id with what there is", async () => {
    await expect(openShell().background({ id: "r9" })).rejects.toThrow(/id r9.\nThere are no background commands/);
  });
});

describe("the exec port", () => {
  test("gives a program its stdin and a two-way channel", async () => {
    const { runner, project } = openShell();
    const exec = runner.exec({ cwd: project, bounds: OPEN });
    const program = exec.spawn(["sh", "-c", 'read a; read b <&3; echo "$a" >&3; echo "$b$X"'], {
      stdin: true,
      channel: true,
      env: { X: "!" },
    });
    program.stdin?.end("in\n");
    program.channel?.write("channel\n");
    const [answer, stdout] = await Promise.all([
      once(program.channel ?? program.stderr, "data"),
      readAll(program.stdout),
    ]);
    expect([String(answer), stdout, await program.exited]).toEqual(["in\n", "channel!\n", { code: 0, signal: null }]);
  });

  test("says which directory is missing", async () => {
    const { runner, project } = openShell();
    const { exited } = runner.exec({ cwd: join(project, "gone"), bounds: OPEN }).spawn(["true"]);
    expect(await exited).toMatchObject({ code: 127, error: expect.stringContaining("gone does not exist") });
  });
});
