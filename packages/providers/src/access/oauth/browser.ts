import { spawn } from "node:child_process";

/** Opens a web address, if a person is at this machine's desktop. */
export function showInBrowser(url: string): void {
  const { env, platform, stderr } = process;
  const desktop = platform === "linux" ? Boolean(env.DISPLAY || env.WAYLAND_DISPLAY) : !env.SSH_CONNECTION;
  if (!stderr.isTTY || !desktop || !/^https?:/.test(url)) return;
  const [command = "", ...args] =
    platform === "darwin"
      ? ["open"]
      : platform === "win32"
        ? ["rundll32", "url.dll,FileProtocolHandler"]
        : ["xdg-open"];
  // The address has been printed, so a missing opener needs no word.
  spawn(command, [...args, url], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}
