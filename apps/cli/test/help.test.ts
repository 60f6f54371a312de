import { expect, test } from "vitest";
import { stage } from "./start.ts";

test("help is a command too, and gives a subcommand's usage without running it", async () => {
  const { run } = await stage();
  const [flag, word, demo, short] = await Promise.all(
    [["--help"], ["help"], ["help", "demo"], ["demo", "-h"]].map((args) => run(args)),
  );
  expect(word).toMatchObject({ code: 0, stdout: flag.stdout });
  expect(demo).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Usage: cambium demo\n/) });
  expect(short.stdout).toBe(demo.stdout);
});

test("a subcommand names a flag that it does not know, and where its usage is", async () => {
  const { run } = await stage();
  expect(await run(["export", "--fromat", "html"])).toMatchObject({
    code: 2,
    stderr: "cambium: Unknown option '--fromat'. Add --help to see the usage.\n",
  });
});

test("jobs and skills give JSON by the same flag as everything else", async () => {
  const { run } = await stage();
  const [jobs, skills, bad] = await Promise.all([
    run(["jobs", "--output", "json"]),
    run(["skill", "--output", "json"]),
    run(["skill", "--output", "yaml"]),
  ]);
  expect(JSON.parse(jobs.stdout)).toEqual([]);
  expect(JSON.parse(skills.stdout)).toMatchObject({ skills: [] });
  expect(bad).toMatchObject({ code: 2, stderr: 'cambium: --output must be text or json, not "yaml".\n' });
});
