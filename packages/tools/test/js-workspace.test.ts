import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Launch, SessionContext } from "@cambium/protocol";
import { describe, expect, test } from "vitest";
import { type Bench, createBench } from "./js-fixture.ts";

const isAlive = (pid: string): boolean => {
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
};
const beforeRequest = (bench: Bench) =>
  bench.feature.beforeRequest?.({ session: bench.session, signal: new AbortController().signal });

/** Interrupts once the code has printed, so that no test depends on how fast it gets there. */
function onceItPrints(): { signal: AbortSignal; onProgress(): void } {
  const controller = new AbortController();
  return { signal: controller.signal, onProgress: () => controller.abort() };
}

describe("a worker", () => {
  test("stops any kind of endless code and keeps what it had assigned", async () => {
    await using bench = await createBench();
    await bench.js("function go() { console.log('go') }");
    const endless = [
      "while (true) n++",
      "await new Promise((done) => setTimeout(done)); for (;;) n++",
      "for (;;) { await null; n++ }",
      "for (;;) { try { await new Promise((done) => setTimeout(done)) } finally { n++ } }",
      "for (;;) console.log(n++)",
      "/(a+)+$/.test('a'.repeat(60) + 'b')",
      "await new Promise(() => {})",
      "setInterval(() => n++); await new Promise(() => {})",
      "await new Promise(() => setTimeout(() => { go(); for (;;); }))",
      "await new Promise(() => setImmediate(() => { go(); for (;;); }))",
      "await new Promise(() => process.nextTick(() => { go(); for (;;); }))",
    ];
    for (const [index, loop] of endless.entries()) {
      const text = await bench.js(
        `let n = 0, mark = ${index}; ${loop.includes("go()") ? "" : "go();"} ${loop}\nconst after = 1`,
        {},
        onceItPrints(),
      );
      expect(text.slice(-200), loop).toMatch(
        /Interrupted.\nThe workspace keeps what was assigned so far: go, n, mark\.$/,
      );
      const still =
        "const then = n; await new Promise((done) => setTimeout(done, 5)); await new Promise(setImmediate); const same = then === n";
      expect(await bench.js(`{ ${still}; return [mark, same] }`), loop).toBe(`[ ${index}, true ]`);
    }
  });

  test("never gives a call the answer of one that ended just as it was interrupted", async () => {
    await using bench = await createBench();
    for (let round = 0; round < 25; round++) {
      await bench.js(
        "console.log('go'); for (const end = Date.now() + 3; Date.now() < end; ); 'first'",
        {},
        onceItPrints(),
      );
      expect(await bench.js("await new Promise(setImmediate); 'second'")).toBe("second");
    }
  });

  test("takes its deadline from the call or the default, under the ceiling and the host's cap", async () => {
    let cap = 100;
    await using bench = await createBench({
      settings: { skill_timeout: 0.05, skill_timeout_max: 0.1 },
      timeoutCap: () => cap,
    });
    const wait = "await new Promise(() => {})";
    expect(await bench.js(wait)).toContain("Timed out after 0.05 s.");
    expect(await bench.js("for (;;);", { timeout: 0.08 })).toContain("Timed out after 0.08 s.\nThe workspace keeps");
    expect(await bench.js(wait, { timeout: 9 })).toContain("Timed out after 0.1 s, the most that is allowed.");
    cap = 0.02;
    expect(await bench.js(wait)).toContain("Timed out after 0.02 s.");
    cap = 0;
    await expect(bench.js("1")).rejects.toThrow("no time left");
    cap = Number.NaN;
    await expect(bench.js("1")).rejects.toThrow("not a number of seconds");
  });

  test("that cannot stop is ended, its loss is reported, and the next call gets a new one", async () => {
    await using bench = await createBench();
    const pid = await bench.js("const a = 1; process.pid");
    const stuck = "require('child_process').execSync('echo go; sleep 60', { stdio: 'inherit' })";
    expect(await bench.js(stuck, {}, onceItPrints())).toMatch(/would not stop.*All its variables are gone/);
    expect(isAlive(pid)).toBe(false);
    expect(await bench.js("console.log('bye'); process.exit(3)")).toMatch(
      /^bye\n.*exited with code 3\. All its variables are gone/,
    );
    expect(await bench.js("typeof a")).toBe("undefined");
  });

  test("survives stray errors, and reports them and all output with the result", async () => {
    await using bench = await createBench();
    expect(await bench.js("Promise.reject(new Error('stray')); 1")).toMatch(
      /^Unhandled rejection: Error: stray.*\n1$/s,
    );
    const late = "await new Promise((done) => setTimeout(() => { setImmediate(done); throw new Error('late') })); 2";
    expect(await bench.js(late)).toMatch(/^Uncaught Error: late.*\n2$/s);
    const child = "process.stderr.write('a'); require('child_process').execSync('echo b', { stdio: 'inherit' }); 'c'";
    expect(await bench.js(child)).toBe("ab\nc");
    expect(await bench.js("process.stdout.end('a'); console.log('b')")).toBe("ab");
    const flood = await bench.js("for (let i = 0; i < 300; i++) console.log('é'.repeat(9999)); console.log('last')");
    expect(flood).toMatch(/characters of output were dropped[^\uFFFD]*last$/);
    expect(flood.length).toBeLessThan(1_600_000);
  });

  test("belongs to one session, is left alone by a fresh run, and ends on close", async () => {
    await using bench = await createBench();
    const other = { ...bench.session, info: { id: "two" } } as SessionContext;
    const pid = await bench.js("const a = 1; process.pid");
    expect(await bench.js("typeof a", {}, { session: other })).toBe("undefined");
    const [seen, freshPid = ""] = (await bench.js("const b = typeof a; b + ' ' + process.pid", { fresh: true })).split(
      " ",
    );
    expect([seen, isAlive(freshPid)]).toEqual(["undefined", false]);
    expect(await Promise.all([bench.js("await null; a"), bench.js("typeof b")])).toEqual(["1", "undefined"]);
    await bench.feature.close?.(bench.session);
    expect(isAlive(pid)).toBe(false);
  });

  test("is not reused under another sandbox", async () => {
    await using bench = await createBench();
    const sandbox = {
      id: "strict",
      confine: (launch: Launch) => ({ ...launch, env: { ...launch.env, CONFINED: "yes" } }),
    };
    const pid = await bench.js("const a = 1; process.pid");
    expect(await bench.js("const b = 2; [typeof a, process.env.CONFINED]", {}, { sandbox })).toMatch(
      /sandbox or directory changed. Earlier variables are gone.\n\[ 'undefined', 'yes' \]/,
    );
    expect(isAlive(pid)).toBe(false);
    expect(await bench.js("b", {}, { sandbox: { ...sandbox } })).toBe("2");
  });

  test("is shaped by its options", async () => {
    await using library = await createBench({
      files: { "lib/extra/package.json": "{}", "lib/extra/index.js": "exports.n = 7" },
    });
    const run_js_worker_options = {
      env: { ONE: "1" },
      cmdargs: ["--expose-gc"],
      libpath: [join(library.cwd, "lib")],
      command: ["env", "TWO=2", process.execPath],
    };
    await using bench = await createBench({ settings: { run_js_worker_options } });
    expect(
      await bench.js(
        "import { n } from 'extra'; [process.env.ONE, process.env.TWO, typeof gc, n, require('extra').n].join()",
      ),
    ).toBe("1,2,function,7,7");
    await using broken = await createBench({
      settings: { run_js_worker_options: { command: [join(tmpdir(), "absent")] } },
    });
    expect(await broken.call("run_js", { code: "1" })).toMatchObject({
      ok: false,
      text: expect.stringContaining("Could not start"),
    });
  });

  test("that did not survive a restart is reported once", async () => {
    const facts = {};
    await using first = await createBench({ facts, settings: { run_js_mode: "in_process" } });
    await first.js("const a = 1");
    await beforeRequest(first);
    await using resumed = await createBench({ facts });
    await beforeRequest(resumed);
    await beforeRequest(resumed);
    expect([first.told, resumed.told]).toEqual([[], [expect.stringContaining("variables and handles are gone")]]);
  });
});

describe("in the host's process", () => {
  test("shares the host's objects by reference, and declares that to the gate", async () => {
    const objects: Record<string, unknown> = { rows: [1], count: 1 };
    await using bench = await createBench({ objects });
    await bench.js("rows.push(2); count += 1; const mine = 3");
    objects.later = () => "added";
    expect(await bench.js("later()")).toBe("added");
    expect(objects).toEqual({ rows: [1, 2], count: 2, later: expect.any(Function) });
    expect(globalThis).not.toHaveProperty("mine");
    const effects = (input: object) => bench.tool("run_js").effects?.(input, bench.session);
    expect(effects({ code: "1" })).toEqual([{ kind: "code", language: "javascript", source: "1", inProcess: true }]);
    expect(effects({ code: "1", fresh: true })?.[0]).not.toHaveProperty("inProcess");
  });

  test("refuses a timeout, but can be interrupted while it waits", async () => {
    await using bench = await createBench({ objects: {} });
    await expect(bench.js("1", { timeout: 1 })).rejects.toThrow("cannot be enforced");
    expect(await bench.js("const a = 1; console.log('go'); await new Promise(() => {})", {}, onceItPrints())).toMatch(
      /Interrupted.*: a\.$/s,
    );
  });

  test("objects cannot be combined with a worker", async () => {
    await expect(createBench({ objects: {}, settings: { run_js_mode: "worker" } })).rejects.toThrow("in_process");
  });
});

describe("the workspace settings", () => {
  const withSettings = (workspace: object, objects = {}) => createBench({ objects, settings: { workspace } });
  const shared = { small: { a: 1 }, big: "x".repeat(5000) };

  test("the host's objects are described once, as far as the scan may go", async () => {
    await using bench = await withSettings({ scan_max_bytes: 1000 }, shared);
    await beforeRequest(bench);
    await beforeRequest(bench);
    expect(bench.told).toEqual([expect.stringMatching(/:\nsmall: { a: 1 }\nbig: string\(5000\), not scanned$/)]);
  });

  test.each([{ scan_globalenv: false }, { enabled: false }])("with %j they are not", async (workspace) => {
    await using bench = await withSettings(workspace, shared);
    await beforeRequest(bench);
    expect(bench.told).toEqual([]);
  });

  test("max_result_size decides what is large, and max_object_summary_chars how much of it is shown", async () => {
    await using bench = await withSettings({ max_result_size: 300, max_object_summary_chars: 100 });
    expect(await bench.js("'x'.repeat(300)")).toHaveLength(300);
    expect(await bench.js("'x'.repeat(301)")).toBe(`Large value, kept as $r2: string(301) "${"x".repeat(86)}…`);
  });

  test.each([{ capture_results: false }, { enabled: false }])(
    "with %j a large value is printed whole",
    async (workspace) => {
      await using bench = await withSettings(workspace);
      expect(await bench.js("'x'.repeat(60000)")).toHaveLength(60000);
    },
  );

  test("budget_chars bounds a summary and the list of variables", async () => {
    const many = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [`v${index}`, "x".repeat(999)]));
    await using bench = await withSettings({ budget_chars: 400 }, many);
    const [listing, summary] = [await bench.js("workspace()"), await bench.js("v1")];
    expect(listing).toMatch(/^v0: string\(999\).*… and 41 more$/s);
    expect(summary).toMatch(/^Large value/);
    expect(Math.max(listing.length, summary.length)).toBeLessThanOrEqual(400);
  });

  test("a value that is cyclic or very wide is summarised", async () => {
    await using bench = await withSettings({});
    expect(await bench.js("const loop = { name: 'a' }; loop.self = loop")).toContain("[Circular *1]");
    expect(await bench.js("Object.fromEntries(Array.from({ length: 9000 }, (_, i) => ['k' + i, i]))")).toMatch(
      /Object\(9000 keys\) { k0: 0,/,
    );
  });
});
