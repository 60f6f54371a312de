import { expect, test } from "vitest";
import { leaveNpm } from "../bootstrap/caller.js";

test("npm start hands the agent the caller's directory and PATH, and nothing of this repository", () => {
  const added = "/my clone/node_modules/.bin:/node_modules/.bin:/npm/lib/node-gyp-bin";
  const env = { PATH: `${added}:/app/node_modules/.bin:/bin`, INIT_CWD: "/app", npm_package_name: "x", LANG: "C" };
  expect(leaveNpm(env, "/my clone")).toBe("/app");
  expect(env).toEqual({
    PATH: "/app/node_modules/.bin:/bin",
    PWD: "/app",
    LANG: "C",
    CAMBIUM_STARTED_AS: "npm start --prefix '/my clone' --",
  });
});
