import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer, type Server } from "node:net";
import { join } from "node:path";
import { waitFor } from "@cambium/testkit";
import { describe, expect, onTestFinished, test } from "vitest";
import { createSandbox, detectSandbox } from "../src/sandbox/index.ts";
import { createMachine, detection, PROJECT, USERS } from "./sandbox-fixture.ts";

const COMMIT = "git init -q --template= . && git add -A && git commit -qm first --allow-empty";
const UNTIL_GO = "until [ -e go ]; do sleep 0.02; done";
const dotEnv = (path: string): boolean => path.endsWith("/.env");
const linux = detection.backend?.kind === "bubblewrap";

async function serve(where: { port: 0; host: string } | { path: string }): Promise<Server> {
  const server = createServer((socket) => socket.end("hello")).listen(where);
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return server;
}

describe.skipIf(!linux).each(USERS)("as $user", ({ uid }) => {
  test("the project is writable, and an outside write fails and leaves no marker", async () => {
    const { sandbox, at, project } = createMachine(uid);
    const { run } = sandbox();
    expect(await run("echo 1 > marker; id -u")).toEqual({ ok: true, output: String(uid ?? process.getuid?.()) });
    expect(existsSync(join(project, "marker"))).toBe(true);
    for (const path of [at("outside/marker"), "../marker"]) expect((await run(`echo 1 > ${path}`)).ok).toBe(false);
    expect([readdirSync(at("outside")), readdirSync(at("home/code"))]).toEqual([[], ["project"]]);
    expect((await run("for p in / /usr /etc /sys /proc/sys/kernel/*; do [ -w $p ] && echo $p; done")).output).toBe("");
  });

  test("a connection to the host fails unless the network is granted", async () => {
    const { port } = (await serve({ port: 0, host: "127.0.0.1" })).address() as AddressInfo;
    const { sandbox } = createMachine(uid);
    const connect = `cat < /dev/tcp/127.0.0.1/${port}`;
    expect(await sandbox().run(connect)).toMatchObject({ ok: false, output: expect.stringContaining("refused") });
    expect(await sandbox({ network: true }).run(connect)).toEqual({ ok: true, output: "hello" });
  });

  test("the host's sockets are not there, even in the project", async () => {
    const { sandbox, at } = createMachine(uid);
    const paths = [at("outside/s"), at(`${PROJECT}/s`)];
    for (const path of paths) await serve({ path });
    const { output } = await sandbox({ network: true }).run(`for s in ${paths.join(" ")}; do [ -S $s ]; echo $?; done`);
    expect(output).toBe("1\n1");
  });

  test("what programs can read and write is what the file tools are told", async () => {
    const expected = {
      [`${PROJECT}/src/a.txt`]: "rw",
      [`${PROJECT}/.git/config`]: "r",
      [`${PROJECT}/.cambium/config.json`]: "r",
      [`${PROJECT}/vendor/lib/.git/config`]: "r",
      [`${PROJECT}/app/.env`]: "",
      [`${PROJECT}/secrets/key`]: "",
      [`${PROJECT}/to-outside/other.txt`]: "",
      [`${PROJECT}/to-secret`]: "",
      "home/.ssh/id": "",
      "home/.cargo/credentials.toml": "",
      "home/.cargo/registry/crate": "r",
      "outside/other.txt": "",
      "outside/docs/a.txt": "r",
      "outside/docs/.env": "",
      "outside/docs/private/b.txt": "",
      "outside/build/a.txt": "rw",
      "outside/denied/granted/a.txt": "",
    };
    const files = Object.keys(expected).filter((path) => !path.includes("/to-"));
    const { sandbox, at, host } = createMachine(uid, Object.fromEntries(files.map((path) => [path, "text\n"])));
    host(`ln -s ${at("outside")} to-outside; ln -s secrets/key to-secret`);
    const box = sandbox({
      readable: [at("outside/docs"), at("outside/denied/granted")],
      writable: [at("outside/build")],
      hidden: [`${PROJECT}/secrets`, "outside/docs/private", "outside/denied", "home/.ssh"].map(at),
      hides: dotEnv,
    });
    const paths = Object.keys(expected);
    const told = paths.map((path) => [path, (box.canRead(at(path)) ? "r" : "") + (box.canWrite(at(path)) ? "w" : "")]);
    expect(Object.fromEntries(told)).toEqual(expected);

    const { output } = await box.run(
      `for p in ${paths.map(at).join(" ")}; do grep -qs text $p && echo $p; echo more >> $p; done`,
    );
    const read = output.split("\n");
    const written = (path: string): boolean => readFileSync(at(path), "utf8").includes("more");
    const found = paths.map((path) => [path, (read.includes(at(path)) ? "r" : "") + (written(path) ? "w" : "")]);
    expect(Object.fromEntries(found)).toEqual(expected);
  });

  test("a missing .git or .cambium cannot be made, by overlapping programs either, and nothing stays behind", async () => {
    const { sandbox, project } = createMachine(uid);
    const make = "mkdir -p .git/hooks || mkdir -p .cambium/x || rmdir .git || mv .cambium x";
    const first = sandbox().run("touch one; until [ -e two ]; do sleep 0.02; done");
    const second = sandbox().run(`touch two; ${UNTIL_GO}; ${make}`);
    await first;
    writeFileSync(join(project, "go"), "");
    expect((await second).ok).toBe(false);
    expect(readdirSync(project)).toEqual(["go", "one", "two"]);
  });

  test("home and temp are private and last from one command to the next", async () => {
    const { sandbox, at } = createMachine(uid, { "home/notes": "mine" });
    const box = sandbox();
    await box.run("echo a > ~/cache; echo b > /tmp/sandbox-marker; echo c > $TMPDIR/c");
    expect(await box.run("cat ~/cache /tmp/sandbox-marker /tmp/c; [ ! -e ~/notes ]")).toEqual({
      ok: true,
      output: "a\nb\nc",
    });
    expect([at("home/cache"), "/tmp/sandbox-marker"].filter(existsSync)).toEqual([]);
    expect([box.canWrite(at("private/tmp/c")), box.canWrite("/tmp/sandbox-marker")]).toEqual([true, false]);
  });

  test("there are no capabilities, and no other processes", async () => {
    const { output } = await createMachine(uid)
      .sandbox()
      .run("grep -E '^(Cap|NoNew)' /proc/self/status; echo /proc/[0-9]*");
    expect(output.match(/Cap\w+:\t0{16}/g)).toHaveLength(5);
    expect(output).toMatch(/NoNewPrivs:\t1\n\/proc\/1 \/proc\/2$/);
  });

  test("toolchains under the home run, through a link too, and cannot be changed", async () => {
    const { sandbox, at, host } = createMachine(uid, {
      "home/sdk/v1/bin/tool": '#!/bin/sh\ncat "$(dirname "$0")/../lib/data"',
      "home/sdk/v1/lib/data": "linked\n",
      "home/.local/bin/other": "#!/bin/sh\ncat ~/.rustup/data",
      "home/.rustup/data": "known",
    });
    host("ln -s v1 ~/sdk/current");
    const { run } = sandbox({
      env: { HOME: at("home"), PATH: `${at("home/sdk/current/bin")}:${at("home/.local/bin")}:/usr/bin:/bin` },
    });
    expect(await run("tool && other")).toEqual({ ok: true, output: "linked\nknown" });
    expect((await run("touch ~/sdk/current/bin/x || touch ~/.local/bin/x")).ok).toBe(false);
  });
});

describe.skipIf(!linux)("the sandbox", () => {
  test("keeps only harmless, granted and Cambium's own variables", async () => {
    const env = {
      PATH: "/usr/bin:/bin",
      LC_ALL: "C",
      TOKEN: "t",
      GRANTED: "g",
      OWN: "o",
      https_proxy: "p",
      LD_LIBRARY_PATH: "/x",
    };
    const { sandbox } = createMachine(undefined);
    const show = "echo $LC_ALL,$TOKEN,$GRANTED,$OWN,$https_proxy,$LD_LIBRARY_PATH";
    expect((await sandbox({ variables: ["GRANTED"] }).run(show, { env, ownVariables: ["OWN"] })).output).toBe(
      "C,,g,o,,/x",
    );
    expect((await sandbox({ network: true }).run(show, { env })).output).toBe("C,,,,p,/x");
    expect(sandbox().sandbox.confine({ argv: ["true"], cwd: "/", env }).env).not.toHaveProperty("LD_LIBRARY_PATH");
  });

  test("lets git read a worktree and a subfolder, but not commit", async () => {
    const { sandbox, at, host } = createMachine(undefined, { [`${PROJECT}/top`]: "a", [`${PROJECT}/sub/f`]: "a" });
    host(`${COMMIT} && git worktree add -q ${at("outside/tree")}`);
    for (const project of [at("outside/tree"), at(`${PROJECT}/sub`)]) {
      const { run } = sandbox({ project });
      expect(await run("touch new; git status --short; git log --format=%s")).toEqual({
        ok: true,
        output: "?? new\nfirst",
      });
      expect((await run("git commit --allow-empty -m x")).output).toContain("Read-only file system");
      expect((await run("echo gitdir: x > .git || mv .git x")).ok).toBe(false);
    }
  });

  test("hides matches in the rest of the repository, and nothing more for a link with a hidden name", async () => {
    const { sandbox, at, host } = createMachine(undefined, {
      [`${PROJECT}/.env`]: "key",
      [`${PROJECT}/sub/f`]: "text",
    });
    host("git init -q --template=; ln -s /usr sub/.env");
    const box = sandbox({ project: at(`${PROJECT}/sub`), hides: dotEnv });
    expect((await box.run("cat ../.env 2>/dev/null; cat f")).output).toBe("text");
    expect(box.canRead(at(`${PROJECT}/.env`))).toBe(false);
  });

  test("lets a test suite commit in a repository of its own, and remove it later", async () => {
    const { run } = createMachine(undefined).sandbox();
    expect(await run(`mkdir fixture && cd fixture && ${COMMIT}`)).toEqual({ ok: true, output: "" });
    expect(await run("rm -r fixture")).toEqual({ ok: true, output: "" });
  });

  test("keeps git diff working when hidden files are tracked", async () => {
    const files = { [`${PROJECT}/.env`]: "key\n", [`${PROJECT}/secrets/a`]: "key\n", [`${PROJECT}/z`]: "old\n" };
    const { sandbox, at, host } = createMachine(undefined, files);
    host(COMMIT);
    const { run } = sandbox({ hides: dotEnv, hidden: [at(`${PROJECT}/secrets`)] });
    expect(await run("echo new > z; git diff --numstat; git status --short")).toEqual({
      ok: true,
      output: "1\t1\tz\n M z",
    });
    host("git add z");
    expect((await run("git status --short")).output).toBe("M  z");
    expect(host("git ls-files -v")).not.toContain("h ");
  });

  test("hides a match that appears later, and what a renamed folder would uncover", async () => {
    const { sandbox, host } = createMachine(undefined, { [`${PROJECT}/a/b/x`]: "" });
    const { run } = sandbox({ hides: dotEnv });
    await run("true");
    host("mkdir a/b/c; echo key > a/b/c/.env");
    expect((await run("cat a/b/c/.env || mv a moved || mv a/b/c a/moved || rm a/b/c/.env")).ok).toBe(false);
  });

  test("gives nothing to a link that a command puts on PATH or in its home", async () => {
    const { sandbox, at } = createMachine(undefined, { "outside/data": "text", "home/tools/bin/x": "" });
    const env = { HOME: at("home"), PATH: `${at(`${PROJECT}/bin`)}:/usr/bin:/bin` };
    await sandbox({ env }).run(`ln -s ${at("outside")} bin; ln -s ${at("outside")} ~/tools`);
    const later = sandbox({ env, readable: [at("home/tools/bin")] });
    expect(await later.run("cat bin/data 2>/dev/null; ls ~/tools/bin")).toEqual({ ok: true, output: "x" });
    expect(readdirSync(at("outside"))).toEqual(["data"]);
  });

  test("judges a write through a dangling link by where it would land", () => {
    const { sandbox, at, host, project } = createMachine(undefined);
    host(`ln -s ${at("outside/new")} out; ln -s inside in; ln -s loop loop`);
    const { canWrite } = sandbox();
    expect(
      ["out", "out/deeper", "in", "new/file", ".git", "loop"].map((path) => canWrite(join(project, path))),
    ).toEqual([false, false, true, true, false, true]);
  });

  test("works in a project that is known by a link, or lies in a hidden folder", async () => {
    const { sandbox, at, host } = createMachine(undefined, { [`${PROJECT}/.env`]: "key", "home/code/db": "key" });
    host(`ln -s $PWD ${at("outside/link")}`);
    const { run } = sandbox({ project: at("outside/link"), hidden: [at("home/code")], hides: dotEnv });
    expect(await run(`touch ${at("outside/link/marker")} && ! grep -s key ${at("outside/link/.env")} ../db`)).toEqual({
      ok: true,
      output: "",
    });
    expect(existsSync(at(`${PROJECT}/marker`))).toBe(true);
  });

  test("keeps start-up files read-only and credentials hidden when the project is the home", async () => {
    const { sandbox, at } = createMachine(undefined, { "home/.bashrc": "", "home/.ssh/id": "key" });
    const { run } = sandbox({ project: at("home"), hidden: [at("home/.ssh")] });
    expect((await run("touch marker")).ok).toBe(true);
    expect((await run("echo x >> .bashrc || cat .ssh/id")).ok).toBe(false);
  });

  test("refuses to run where .git is a link, which it could not protect", () => {
    const { sandbox, host } = createMachine(undefined);
    host("mkdir real; ln -s real .git");
    expect(() => sandbox().run("true")).toThrow(/symbolic link/);
  });

  test("shares a loopback between a server and later programs, but not with the host or another sandbox", async () => {
    const { sandbox, project } = createMachine(undefined);
    const hostPort = ((await serve({ port: 0, host: "127.0.0.1" })).address() as AddressInfo).port;
    const box = sandbox();
    const connect = `cat < /dev/tcp/127.0.0.1/${hostPort}`;
    expect((await box.run(connect, { serves: true })).ok).toBe(false);
    const script = `net.createServer((s) => s.end("inner")).listen(${hostPort}, "127.0.0.1", () => fs.writeFileSync("up", ""))`;
    const server = box.run(`${process.execPath} -e '${script}' & ${UNTIL_GO}`, { serves: true });
    await waitFor(() => existsSync(join(project, "up")));
    expect(await box.run(connect)).toEqual({ ok: true, output: "inner" });
    expect((await sandbox().run(connect, { serves: true })).ok).toBe(false);
    writeFileSync(join(project, "go"), "");
    await server;
  });

  test("lets a program read its executable and what it names, for that once", async () => {
    const files = { "outside/app/tool": "#!/bin/sh\ncat $1/*", "outside/lib/a": "code", "outside/lib/key": "key" };
    const { sandbox, at } = createMachine(undefined, files);
    const { run } = sandbox({ hidden: [at("outside/lib/key")] });
    const { output } = await run("", { argv: [at("outside/app/tool"), at("outside/lib")], reads: [at("outside/lib")] });
    expect(output).toMatch(/^codecat: .*key: Permission denied$/);
    expect((await run(`cat ${at("outside/lib/a")}`)).ok).toBe(false);
  });

  test("has the same id for the same confinement only", () => {
    const { sandbox } = createMachine(undefined);
    expect(sandbox().sandbox.id).toBe(sandbox().sandbox.id);
    expect(sandbox().sandbox.id).not.toBe(sandbox({ network: true }).sandbox.id);
  });
});

describe("where there is no sandbox", () => {
  test("the reason is given", async () => {
    const { at } = createMachine(undefined, { "outside/bwrap": "#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1" });
    expect(await detectSandbox({ PATH: at("home") }, "linux")).toMatchObject({
      reason: expect.stringContaining("not installed"),
    });
    expect(await detectSandbox({ PATH: at("outside") }, "linux")).toMatchObject({
      reason: expect.stringContaining("No permissions"),
    });
    expect(await detectSandbox({}, "win32")).toMatchObject({
      backend: undefined,
      reason: expect.stringContaining("only on"),
    });
  });
});

test("the Seatbelt profile denies by default, puts narrower rules later, and holds no path as text", () => {
  const { at } = createMachine(undefined, { 'outside/a")(allow default)/x': "" });
  const project = at('outside/a")(allow default)');
  const backend = { kind: "seatbelt", program: "sandbox-exec" } as const;
  const { sandbox } = createSandbox({ backend, env: {}, project, directory: () => at("private") });
  const { argv, env } = sandbox.confine({ argv: ["true"], cwd: project, env: { TOKEN: "t" } });
  const profile = argv[2] ?? "";
  const filter = (path: string): string =>
    `(subpath (param "${argv.find((arg) => arg.endsWith(`=${path}`))?.split(/-D|=/)[1]}"))`;
  const allowed = profile.indexOf(`(allow file-read* file-write* ${filter(project)})`);
  expect(allowed).toBeGreaterThan(profile.indexOf("(deny default)"));
  expect(profile.indexOf(`(deny file-write* ${filter(join(project, ".git"))})`)).toBeGreaterThan(allowed);
  expect(profile).not.toMatch(/allow default|network/);
  expect(env).toEqual({ HOME: at("private/home"), TMPDIR: at("private/tmp") });
});
