import { appendFileSync, chmodSync, existsSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type Workbench, workbench } from "./workbench.ts";

describe("git_status", () => {
  test("names the branch and each kind of change, without unreadable paths", async () => {
    const bench = await workbench({ a: "a\n", b: "b\n", "secret.env": "1\n" }, true);
    expect(await bench.text("git_status", {})).toBe("## main\nNo changes.");
    bench.git("mv", "b", "é b");
    for (const file of ["a", "secret.env", "new/file"]) bench.write(file, "2\n");
    expect(await bench.text("git_status", {})).toBe(
      "## main\n M a\nR  b -> é b\n?? new/\n[1 changed path left out: not readable by this call.]",
    );
  });

  test("says when there is no repository", async () => {
    await expect((await workbench()).call("git_status", {})).rejects.toThrow("is not in a git repository");
  });
});

describe("git_diff", () => {
  test("shows uncommitted changes, staged ones, one path, or counts", async () => {
    const bench = await workbench({ a: "a\n", "d/[b]": "b\n", touched: "t\n" }, true);
    bench.write("a", "A\n");
    bench.git("add", "a");
    rmSync(bench.path("d"), { recursive: true });
    utimesSync(bench.path("touched"), 1, 1);
    const index = bench.bytes(".git/index");
    expect(await bench.text("git_diff", {})).toMatch(/-a\n\+A\n.*\n-b$/s);
    expect(await bench.text("git_diff", { staged: true })).toMatch(/\+A$/);
    expect(await bench.text("git_diff", { path: "d/[b]" })).toMatch(/^diff --git a\/d\/\[b\]/);
    expect(await bench.text("git_diff", { stat: true })).toBe("a\t+1 -1\nd/[b]\t+0 -1\n2 files changed (+1 -2)");
    await bench.call("git_status", {});
    expect(bench.bytes(".git/index")).toEqual(index);
  });

  test("compares commits, and shows a single one, the first included", async () => {
    const bench = await workbench({ a: "1\n" }, true);
    bench.write("a", "2\n");
    bench.git("commit", "-qam", "Two");
    bench.write("a", "3\n");
    expect(await bench.text("git_diff", { ref: "HEAD~" })).toMatch(/-1\n\+3$/);
    for (const ref of ["HEAD~..", "HEAD~...main", "HEAD^!"]) {
      expect(await bench.text("git_diff", { ref })).toMatch(/-1\n\+2$/);
    }
    expect(await bench.text("git_diff", { ref: "HEAD~^!", path: "a" })).toMatch(/\/dev\/null.*\+1$/s);
  });

  test("leaves out unreadable files, and takes nothing but commits as a ref", async () => {
    const bench = await workbench({ a: "a\n", "secret/[k]*": "old key\n" }, true);
    bench.write("a", "A\n");
    bench.write("secret/[k]*", "new key\n");
    const text = await bench.text("git_diff", {});
    expect(text).toMatch(/\+A\n\[1 changed path left out/);
    expect(text).not.toMatch(/key|secret/);
    for (const ref of ["--output=made", "HEAD:secret", "HEAD^{tree}", "nowhere"]) {
      await expect(bench.call("git_diff", { ref })).rejects.toThrow("is not a commit");
    }
    await expect(bench.call("git_log", { ref: "--output=made" })).rejects.toThrow("is not a commit");
    await expect(bench.call("git_diff", { path: "secret" })).rejects.toThrow("outside the paths");
  });
});

test("git_log lists commits, by path and range, and says when there are more", async () => {
  const bench = await workbench({ a: "1\n" }, true);
  bench.write("a", "2\n");
  bench.git("commit", "-qam", "Change a");
  expect(await bench.text("git_log", { limit: 1 })).toMatch(
    /^\w{7} \d{4}-\d\d-\d\d Test: \(HEAD -> main\) Change a\n\[There are older commits/,
  );
  expect(await bench.text("git_log", { path: "sum.js" })).toMatch(/^.* Add sum$/);
  expect(await bench.text("git_log", { ref: "HEAD~..HEAD" })).toMatch(/^.* Change a$/);
});

test("a repository without commits, inside the project, works with paths from the project", async () => {
  const bench = await workbench({ "inner/a": "a\n" });
  bench.git("init", "-qb", "main", "inner");
  bench.git("-C", "inner", "add", "a");
  expect(await bench.text("git_status", { path: "inner" })).toBe("## No commits yet on main\nA  inner/a");
  expect(await bench.text("git_diff", { path: "inner" })).toContain("+++ b/inner/a");
  expect(await bench.text("git_log", { path: "inner" })).toBe("No commits yet.");
});

test("a project inside a larger repository sees its own part, with its own paths", async () => {
  const bench = await workbench({ "app/a": "a\n", other: "o\n" }, true);
  for (const file of ["app/a", "other"]) bench.write(file, "2\n");
  const inApp = { cwd: bench.path("app") };
  expect(await bench.text("git_status", {}, inApp)).toBe("## main\n M a");
  expect(await bench.text("git_diff", {}, inApp)).toMatch(/^diff --git a\/a b\/a\n.*-a\n\+2$/s);
});

test("a .git file leads out of bounds only when it is the project's own", async () => {
  const bench = await workbench();
  bench.git("init", "-qb", "main", "../elsewhere");
  bench.write("inner/.git", `gitdir: ${bench.root}/elsewhere/.git\n`);
  await expect(bench.call("git_log", { path: "inner" })).rejects.toThrow("outside the paths");
  expect(await bench.text("git_log", {}, { cwd: bench.path("inner") })).toBe("No commits yet.");
});

describe("a program that the repository's config names", () => {
  /** Returns the path of a program, and a check on whether it has run. */
  function tripwire(bench: Workbench): [program: string, ran: () => boolean] {
    const [program, mark] = [join(bench.root, "post-index-change"), join(bench.root, "ran")];
    bench.write(program, `#!/bin/sh\n: > ${mark}\nexit 1\n`);
    chmodSync(program, 0o755);
    return [program, () => existsSync(mark)];
  }

  async function useEveryTool(bench: Workbench): Promise<string[]> {
    const calls = ["git_status", "git_diff", "git_log"].map((name) => bench.text(name, {}));
    return Promise.all(calls.map((call) => call.catch((error) => error.message)));
  }

  test("never runs: filters, textconv, external diff, fsmonitor, hooks, pager, gpg", async () => {
    const bench = await workbench({ a: "a\n", b: "b\n", ".gitattributes": "a filter=x.y diff=x\nb filter=p\n" }, true);
    const [program, ran] = tripwire(bench);
    const signature = "gpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----";
    bench.write("../commit", bench.git("cat-file", "commit", "HEAD").replace("\n\n", `\n${signature}\n\n`));
    bench.git("update-ref", "HEAD", bench.git("hash-object", "-wt", "commit", "../commit").trim());
    bench.write(".git/more", `[filter "x.y"]\nclean=${program}\nrequired=true\n[filter "p"]\nprocess=${program}\n`);
    appendFileSync(
      bench.path(".git/config"),
      `[include]\npath=more\n[diff "x"]\ntextconv=${program}\ncommand=${program}\n[diff]\nexternal=${program}\n` +
        `[core]\nfsmonitor=${program}\npager=${program}\nhooksPath=${bench.root}\n` +
        `[log]\nshowSignature=true\n[gpg]\nprogram=${program}\n`,
    );
    bench.write("a", "A\n");
    utimesSync(bench.path("b"), 1, 1);
    expect(await useEveryTool(bench)).toEqual([
      "## main\n M a",
      expect.stringContaining("-a\n+A"),
      expect.stringContaining("Add sum"),
    ]);
    expect(ran()).toBe(false);
    bench.git("log");
    expect(ran()).toBe(true);
  });

  test("never runs from a submodule's config", async () => {
    const bench = await workbench({}, true);
    const [program, ran] = tripwire(bench);
    bench.write("sub/a", "a\n");
    bench.write("sub/.gitattributes", "a filter=x\n");
    for (const step of ["init -q", "add .", "commit -qm One", `config filter.x.clean ${program}`]) {
      bench.git("-C", "sub", ...step.split(" "));
    }
    bench.git(
      "update-index",
      "--add",
      "--cacheinfo",
      `160000,${bench.git("-C", "sub", "rev-parse", "HEAD").trim()},sub`,
    );
    bench.git("config", "diff.submodule", "diff");
    bench.git("config", "status.submoduleSummary", "true");
    bench.write("sub/a", "A\n");
    expect((await useEveryTool(bench))[0]).toBe("## main\nA  sub");
    expect(ran()).toBe(false);
    bench.git("status", "--short");
    expect(ran()).toBe(true);
  });

  test("never runs to fetch what a partial clone lacks", async () => {
    const bench = await workbench({ a: "a\n" }, true);
    const [program, ran] = tripwire(bench);
    const blob = bench.git("rev-parse", "HEAD:a").trim();
    rmSync(bench.path(`.git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`));
    appendFileSync(
      bench.path(".git/config"),
      `[remote "origin"]\nurl=${bench.root}\npromisor=true\nuploadpack=${program}\n[protocol]\nallow=always\n`,
    );
    bench.write("a", "changed\n");
    await useEveryTool(bench);
    expect(ran()).toBe(false);
    expect(() => bench.git("diff")).toThrow();
    expect(ran()).toBe(true);
  });

  test("stops git from running when it cannot be switched off", async () => {
    const bench = await workbench({}, true);
    bench.git("config", "filter.a=b.clean", "x");
    await expect(bench.call("git_status", {})).rejects.toThrow("cannot be switched off");
  });
});
