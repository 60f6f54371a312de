import { existsSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { waitFor } from "@cambium/testkit";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createCapture } from "../src/shell/capture.ts";
import { invocation } from "../src/shell/invocation.ts";
import { OPEN, openShell } from "./shell-fixture.ts";

const REPOSITORY = "git init -q -b main . && git config user.name T && git config user.email t@example.org";

describe("running a command", () => {
  test("gives both streams in the order written, and the exit code of a failure", async () => {
    const { bash } = openShell();
    expect(await bash("echo a; echo b >&2; echo c; exit 3")).toMatchObject({
      text: "a\nb\nc\n[exit code 3]",
      ok: false,
    });
    expect(await bash("true")).toMatchObject({ text: "(no output)", ok: true });
    expect(await bash("kill -9 $$")).toMatchObject({ text: "[killed by SIGKILL]", ok: false });
  });

  test("lets a command open /dev/stdout and /dev/stderr", async () => {
    expect((await openShell().bash("echo a > /dev/stderr; echo b | tee /dev/stdout")).text).toBe("a\nb\nb");
  });

  test("reports a syntax error in the command's own words and lines", async () => {
    const { text } = await openShell().bash("echo one\nif then");
    expect(text).toMatch(/line 2: syntax error/);
    expect(text).not.toContain("__command");
  });

  test("runs a command that is longer than the system allows for an argument", async () => {
    const { text } = await openShell().bash(`wc -c <<'END' | tr -d ' '\n${"é".repeat(200_000)}\nEND\ncat`);
    expect(text).toBe("400001");
  });

  test.each([
    [{ command: " " }, /empty/],
    [{ command: "echo \0" }, /NUL/],
    [{ command: "true", timeout: -1 }, /negative/],
  ])("refuses %j", async (input, message) => {
    await expect(openShell().bash(input)).rejects.toThrow(message);
  });

  test("names a shell that is not installed", async () => {
    const result = await openShell({ limits: { program: "no-such-bash" } }).bash("true");
    expect(result).toMatchObject({ ok: false, text: expect.stringContaining("no-such-bash: it is not installed") });
  });

  test("withholds hidden variables, also those learned of later", async () => {
    const hidden = ["FIRST_KEY"];
    const { bash } = openShell({ env: { FIRST_KEY: "1", LATER_KEY: "2", OTHER: "3" }, hiddenVariables: () => hidden });
    expect((await bash("echo $FIRST_KEY,$LATER_KEY,$OTHER")).text).toBe(",2,3");
    hidden.push("LATER_KEY");
    expect((await bash("echo $FIRST_KEY,$LATER_KEY,$OTHER")).text).toBe(",,3");
  });

  test("gives cmd the command verbatim, in its directory", () => {
    expect(invocation("C:\\Windows\\cmd.exe", 'echo "a b"', "C:\\x")).toMatchObject({
      argv: ["C:\\Windows\\cmd.exe", "/d", "/s", "/c", '"echo "a b""'],
      cwd: "C:\\x",
    });
  });
});

describe("nothing waits for a person", () => {
  test("stdin is at its end and there is no terminal", async () => {
    const { bash } = openShell();
    expect(await bash("cat")).toMatchObject({ ok: true });
    expect(await bash("echo x > /dev/tty")).toMatchObject({ ok: false });
  });

  test("a configured pager is not started", async () => {
    const { bash, project } = openShell({ env: { PAGER: "touch paged", GIT_PAGER: "touch paged" } });
    const { text } = await bash(
      `${REPOSITORY} && git commit -q --allow-empty -m first && git -p log --format=%s; $PAGER`,
    );
    expect(text).toBe("first");
    expect(existsSync(join(project, "paged"))).toBe(false);
  });

  test("the user's editor is not started by a commit or a rebase", async () => {
    const editor = "touch edited; false";
    const { bash, project } = openShell({ env: { EDITOR: editor, VISUAL: editor, GIT_EDITOR: editor } });
    expect((await bash(`${REPOSITORY} && echo 0 > f && git add f && git commit`)).text).toContain(
      "empty commit message",
    );
    const rebased = await bash(`git commit -qm base; git branch side; echo 1 > f; git commit -qam one
      git checkout -q side; echo 2 > f; git commit -qam two; git rebase main; git add f; git rebase --continue`);
    expect(rebased).toMatchObject({ ok: true, text: expect.stringContaining("Successfully rebased") });
    expect(existsSync(join(project, "edited"))).toBe(false);
  });
});

describe("the working directory", () => {
  test.each(["cd 'a $b'", "cd 'a $b' && exit 4", "set -e; cd 'a $b'; false", "trap : EXIT; pushd 'a $b'", ". ./enter"])(
    "persists after %s",
    async (command) => {
      const { bash, effects, project } = openShell();
      const directory = join(project, "a $b");
      mkdirSync(directory);
      writeFileSync(join(project, "enter"), "cd 'a $b'");
      expect((await bash(command)).text).toContain(`The shell is now in ${directory}`);
      expect((await bash("pwd")).text).toBe(directory);
      expect(effects({ command: "ls" })).toEqual([{ kind: "command", command: "ls", cwd: directory }]);
      expect((await bash("cd ..")).text).toBe(`[The shell is back in ${project}]`);
    },
  );

  test("keeps the command's exit code and its trace free of the bookkeeping", async () => {
    expect((await openShell().bash("cd .; set -x; (exit 7)")).text).toBe("++ exit 7\n[exit code 7]");
  });

  test("stays put after a subshell or a background command", async () => {
    const { bash, project } = openShell();
    await bash("(cd /)");
    await bash({ command: "cd /", background: true });
    expect((await bash("pwd")).text).toBe(project);
  });

  test("runs nothing when the directory has gone, and returns to the project", async () => {
    const { bash, project } = openShell();
    await bash("mkdir sub && cd sub");
    rmSync(join(project, "sub"), { recursive: true });
    await expect(bash("touch marker")).rejects.toThrow(/Nothing was run/);
    expect((await bash("pwd; ls")).text).toBe(project);
  });

  test("follows the session to another project, which may be a link", async () => {
    const { bash, project, settings } = openShell();
    await bash("mkdir real && cd /");
    settings.cwd = join(project, "link");
    symlinkSync("real", settings.cwd);
    expect((await bash("cd . && pwd -P")).text).toBe(join(project, "real"));
  });
});

describe("output", () => {
  test("beyond a megabyte keeps both ends, and the whole in a private file", async () => {
    const { text } = await openShell().bash("seq 400000");
    expect(text.length).toBeLessThan(400_000);
    expect(text).toMatch(/^1\n2\n[\s\S]*bytes are left out[\s\S]*\n400000\n\[The output was 2688895 bytes/);
    const path = /is in (.*)\]$/.exec(text)?.[1] ?? "";
    expect(readFileSync(path, "utf8")).toBe(Array.from({ length: 400_000 }, (_, n) => `${n + 1}\n`).join(""));
    expect(statSync(path).mode & 0o777).toBe(0o600);
  });

  test("caps the file and removes it with the runner", async () => {
    const { bash, runner } = openShell();
    const { text } = await bash("head -c 70000000 /dev/zero; echo last");
    const path = /last\n.*first 64 MB are in (.*)\]$/.exec(text.slice(-300))?.[1] ?? "";
    expect(statSync(path).size).toBe(64 * 1024 * 1024);
    await runner.close();
    expect(existsSync(path)).toBe(false);
  });

  test("keeps characters whole wherever writes and reads fall", async () => {
    const cuts = fc.array(fc.tuple(fc.integer({ min: 1, max: 5 }), fc.boolean()));
    const property = fc.property(fc.string({ unit: "grapheme" }), cuts, (text, steps) => {
      const capture = createCapture(() => ({ write() {}, close: () => "" }));
      let rest = Buffer.from(text);
      let read = "";
      for (const [size, take] of steps) {
        capture.write(rest.subarray(0, size));
        rest = rest.subarray(size);
        if (take) read += capture.take(false);
      }
      capture.write(rest);
      expect(read + capture.take(true)).toBe(text);
    });
    await fc.assert(property, { seed: 1 });
  });

  test.each([0, 1, 2, 3])("keeps characters whole at the edges of the gap, shifted by %i", (shift) => {
    const capture = createCapture(() => ({ write() {}, close: () => "" }));
    capture.write(Buffer.from("a".repeat(shift) + "🌲".repeat(600_000) + "a".repeat(shift)));
    expect(capture.take(true).includes("\ufffd")).toBe(false);
  });

  test("loses its colour codes", async () => {
    expect((await openShell().bash("printf '\\033[31mred\\033[0m'")).text).toBe("red");
  });

  test("is shown while the command runs", async () => {
    const { bash, events, project } = openShell();
    const result = bash("echo early; until [ -e go ]; do sleep 0.02; done");
    await waitFor(() => events.length > 0);
    expect(events).toEqual([{ type: "progress", call: "r1", text: "early\n" }]);
    writeFileSync(join(project, "go"), "");
    expect((await result).text).toBe("early");
  });
});

describe("in a sandbox", () => {
  const bounds = { ...OPEN, sandbox: { id: "test", confine: <T>(launch: T): T => launch } };

  test.each([
    ["echo 'touch: .git/x: Read-only file system' | tail", true],
    ["echo 'curl: (7) Failed to connect to localhost'; exit 7", true],
    ["cat /no/such/file", true],
    ["cat missing/file.txt $PWD/missing", false],
    ["echo 'test: permission denied is reported'", false],
    ["echo '1 test failed'; exit 1", false],
  ])("after %s, the way out is offered: %s", async (command, offered) => {
    expect((await openShell({ bounds }).bash(command)).text.includes("unsandboxed: true")).toBe(offered);
  });

  test("the way out is not offered outside it, and asking for it reaches the gate", async () => {
    const { bash, effects } = openShell();
    expect((await bash("cat /no/such/file")).text).not.toContain("unsandboxed");
    expect(effects({ command: "git commit", unsandboxed: true })).toMatchObject([{ unsandboxed: true }]);
  });
});
