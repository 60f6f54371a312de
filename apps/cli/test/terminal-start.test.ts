import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startModelServer } from "@cambium/testkit";
import { expect, test } from "vitest";
import { IDLE, inTerminal, KEYS, readIt, terminalStage } from "./terminal-stage.ts";

const NOTHING_SET = { LLM_PROVIDER: undefined, LLM_MODEL: undefined, LLM_BASE_URL: undefined, LLM_API_KEY: undefined };

inTerminal("starting in a terminal", () => {
  test("sets up a server on the first run, tries its key before storing it, and never shows it", async () => {
    const key = "dummy-key-0123456789";
    await using server = await startModelServer({ script: ["Hello."], apiKey: key, models: ["small", "large"] });
    const { launch, scratch } = await terminalStage();
    const pty = launch([], { env: NOTHING_SET });
    for (const pasted of ["wrong-key-0123456789", key]) {
      await pty.sees("Choose a provider");
      await pty.enter("compatible");
      await pty.sees("base URL");
      await pty.enter(server.baseUrl("chat"));
      await pty.sees("API key, or");
      pty.write(`\x1b[200~${pasted}\x1b[201~\r`);
      await pty.sees(pasted === key ? "2. large" : "Use it anyway?");
      pty.write(pasted === key ? "2\r" : "n");
    }
    await pty.sees(IDLE);
    await pty.enter("hi");
    await pty.sees("Hello.");
    expect(server.requests[0].model).toBe("large");
    expect(pty.bytes).not.toContain("key-0123456789");
    expect(readFileSync(join(scratch.cambiumHome, "config.json"), "utf8")).not.toContain(key);
  });

  test("takes a local Ollama model on the first run", async () => {
    const { launch, server } = await terminalStage(["Hello."]);
    const pty = launch([], { env: { ...NOTHING_SET, OLLAMA_HOST: server.baseUrl("ollama") } });
    await pty.sees("Choose a provider");
    pty.write("4\r");
    await pty.sees(IDLE);
    await pty.enter("hi");
    await pty.sees("Hello.");
    expect(server.requests[0]).toMatchObject({ wire: "ollama", model: "scripted" });
  });

  test("shows what an untrusted project wants, and grants it only on a yes", async () => {
    const { launch } = await terminalStage([], {
      files: {
        ".cambium/config.json": '{"approval_mode":"allow"}',
        ".mcp.json": '{"mcpServers":{"docs":{"command":"true","args":["--docs"]}}}',
      },
    });
    for (const [answer, mode] of [
      [KEYS.enter, "ask"],
      ["y", "allow"],
    ]) {
      const pty = launch();
      await pty.sees(/approval_mode: "allow"[\s\S]*Trust this project\?/);
      expect(pty.text()).toContain("true --docs");
      if (answer === "y") await readIt();
      pty.write(answer);
      await pty.sees(IDLE);
      expect(pty.screen()).toContain(`${mode} mode`);
    }
  });

  test("chat() talks in the caller's session, with its objects, and hands both back", async () => {
    const program = `
      import { chat, createSession } from ${JSON.stringify(new URL("../../../packages/sdk/src/index.ts", import.meta.url))};
      const basket = ["apple"];
      await using session = await createSession({ js: { objects: { basket } } });
      await chat({ session });
      console.log("after", basket.join(), (await session.turn("again")).text);`;
    const script = [
      { calls: [{ name: "run_js", arguments: { code: 'basket.push("pear")' } }] },
      "Added.",
      "Still here.",
    ];
    const { open, scratch } = await terminalStage(script, { files: { "embed.mjs": program } });
    const pty = await open([], {
      program: scratch.path("embed.mjs"),
      env: { NODE_OPTIONS: "--conditions=@cambium/source" },
    });
    await pty.enter("add a pear");
    await pty.sees("Allow run_js?");
    pty.write("y");
    await pty.sees("Added.");
    pty.write(KEYS.ctrlD);
    expect(await pty.exited).toEqual({ code: 0, restored: true });
    expect(pty.text()).toContain("after apple,pear Still here.");
  });
});
