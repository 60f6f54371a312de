import { existsSync } from "node:fs";
import { basename, join, relative, sep } from "node:path";
import { isWithin } from "@cambium/protocol";

const IN_HOME = [
  ".ssh",
  ".gnupg",
  ".aws",
  ".azure",
  ".kube",
  ".docker",
  ".config/gcloud",
  ".config/gh",
  ".config/hub",
  ".config/glab-cli",
  ".config/git/credentials",
  ".config/rclone",
  ".config/op",
  ".config/github-copilot",
  ".config/agent/providers.json",
  ".oci",
  ".netrc",
  ".git-credentials",
  ".npmrc",
  ".pypirc",
  ".pgpass",
  ".my.cnf",
  ".vault-token",
  ".password-store",
  ".terraform.d/credentials.tfrc.json",
  ".cargo/credentials",
  ".cargo/credentials.toml",
  ".gem/credentials",
  ".m2/settings.xml",
  ".cache/huggingface/token",
  ".local/share/keyrings",
  "Library/Keychains",
  ".claude.json",
  ".claude/.credentials.json",
  ".codex/auth.json",
  ".codex/config.toml",
  ".cursor/mcp.json",
  ".gemini/oauth_creds.json",
  ".pi/agent/auth.json",
  ".local/share/opencode/auth.json",
];

const IN_SYSTEM = ["/etc/shadow", "/etc/gshadow", "/etc/ssl/private", "/run/secrets"];

/** The parts of Cambium's own directories that hold an agent's work and no secret. */
const OPEN_FOLDERS = new Set(["skills", "workspace", "workspaces", "shared", "spaces", "memory"]);

const OWN_FILE =
  /^(config\.(json|ya?ml)|(cambium|matrix)\.db.*|matrix-recovery-key|permissions|trust(\.json)?|providers\.json|secrets|snapshots)$/;

const ENV_FILE = /^\.env(rc)?($|[._-])/i;
const EXAMPLE = /[._-](example|sample|template|dist|defaults?|schema)($|\.)/i;
const KEY_FILE = /^id_(rsa|dsa|ecdsa|ed25519)(_sk)?$|.\.(pem|key|p12|pfx|jks|keystore|ppk|kdbx)$/i;
const LOGIN_FILE = /^([._]netrc|\.git-credentials|\.pgpass)$/i;
const ANYWHERE = /\/\.(ssh|gnupg|aws)(\/|$)|^\/proc\/.+\/environ$|^\/etc\/ssh\/ssh_host_.*key$/;

/** Whether a path is a credential by its name alone. A Python environment is often called `.env` too. */
export function isCredentialAnywhere(path: string): boolean {
  const name = basename(path);
  if (ENV_FILE.test(name) && !EXAMPLE.test(name) && !isPythonEnvironment(path)) return true;
  return KEY_FILE.test(name) || LOGIN_FILE.test(name) || ANYWHERE.test(path);
}

function isPythonEnvironment(path: string): boolean {
  return ["pyvenv.cfg", "conda-meta"].some((mark) => existsSync(join(path, mark)));
}

/** The credential files and folders that are known by where they are. */
export function credentialLocations(home: string, env: Readonly<Record<string, string | undefined>>): string[] {
  const config = env.XDG_CONFIG_HOME;
  return [
    ...IN_HOME.map((path) => join(home, path)),
    ...(config ? IN_HOME.filter((path) => path.startsWith(".config/")).map((path) => join(config, path.slice(8))) : []),
    ...(env.CODEX_HOME ? ["auth.json", "config.toml"].map((name) => join(env.CODEX_HOME ?? "", name)) : []),
    ...(env.CLAUDE_CONFIG_DIR ? [join(env.CLAUDE_CONFIG_DIR, ".credentials.json")] : []),
    ...IN_SYSTEM,
  ];
}

/** Whether a path is part of Cambium's own configuration, journal or secrets, which `directory` holds. */
export function isOwnSecret(directory: string, project: string, path: string): boolean {
  if (!isWithin(directory, path)) return false;
  const [first = ""] = relative(directory, path).split(sep);
  if (project === directory) return OWN_FILE.test(first);
  return !OPEN_FOLDERS.has(first) && !(isWithin(directory, project) && isWithin(project, path));
}
