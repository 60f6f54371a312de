import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isWithin } from "@cambium/protocol";

const words = (text: string): string[] => text.trim().split(/\s+/);

/** `/run`, `/var` and `/tmp` are left out: that is where daemons listen, Docker's among them. */
export const SYSTEM = words(
  process.platform === "darwin"
    ? "/usr /bin /sbin /etc /opt /System/Library /System/Cryptexes /System/Volumes/Preboot /Library /Applications /nix/store /var/db/timezone /var/db/dyld /var/select"
    : "/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /sys /snap /nix/store /gnu/store /home/linuxbrew /var/lib/dpkg",
);

/** Root owns these, so it can read them with no capability at all. */
export const SYSTEM_SECRETS = words(`
  /etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/security/opasswd /etc/ssh /etc/ssl/private /etc/pki/tls/private
  /etc/environment /etc/krb5.keytab /etc/letsencrypt /etc/wireguard /etc/NetworkManager/system-connections
  /etc/apt/auth.conf /etc/apt/auth.conf.d /etc/kubernetes /etc/rancher /Library/Keychains`);

/** Folders of programs and packages. Their neighbours that hold registry tokens are not among them. */
const UNDER_HOME = words(`
  .nvm .volta .fnm .nodenv .bun/bin .deno/bin .npm-global .cache/node/corepack .cache/node-gyp .cache/ms-playwright
  .pyenv .virtualenvs .conda/envs miniconda3 anaconda3 miniforge3 micromamba .pixi/bin .pixi/envs .cache/pypoetry/virtualenvs
  .rustup go/bin go/pkg/mod .rbenv .rvm .gem/ruby .sdkman/candidates .jdks .m2/repository .nuget/packages .dotnet/tools
  .ghcup .opam .asdf .tool-versions .nix-profile R .local/bin .local/lib .local/pipx .local/share/pipx .local/share/pnpm
  .local/share/fnm .local/share/mise .local/share/uv/python .local/share/uv/tools .local/share/virtualenvs .local/share/gem
  Library/pnpm Library/Python .config/git/ignore`);

/** Variables that name a toolchain's folder. */
export const TOOLCHAIN_VARIABLES = words(`
  NVM_DIR VOLTA_HOME PNPM_HOME COREPACK_HOME PYENV_ROOT VIRTUAL_ENV CONDA_PREFIX RUSTUP_HOME GOROOT GOMODCACHE JAVA_HOME
  RBENV_ROOT GEM_HOME DOTNET_ROOT ANDROID_HOME ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR PLAYWRIGHT_BROWSERS_PATH`);

/** Where programs and their libraries may be, apart from the system's. Not all of them exist. */
export function toolchains(env: Readonly<Record<string, string | undefined>>, home: string | undefined): string[] {
  const absolute = (paths: (string | undefined)[]): string[] =>
    paths.flatMap((path) => (path?.startsWith("/") ? [resolve(path)] : []));
  const cargo = env.CARGO_HOME ?? (home && join(home, ".cargo"));
  const folders = absolute([...(env.PATH?.split(":") ?? []), dirname(process.execPath)]);
  return absolute([
    ...folders,
    ...folders.map(installationOf),
    ...TOOLCHAIN_VARIABLES.map((name) => env[name]),
    ...(home ? UNDER_HOME.map((path) => join(home, path)) : []),
    ...(cargo ? ["bin", "registry", "git"].map((name) => join(cargo, name)) : []),
    env.GOPATH && join(env.GOPATH, "pkg/mod"),
  ]).filter(
    (path) =>
      !["/tmp", "/var/tmp", "/run", ...(home ? [join(home, ".local")] : [])].some((wide) => isWithin(path, wide)),
  );
}

/** Programs in a `bin` usually need the libraries beside it. */
function installationOf(folder: string): string | undefined {
  const prefix = dirname(folder);
  if (basename(folder) === ".bin" && basename(prefix) === "node_modules") return prefix;
  const hasLibraries =
    /^(s?bin|shims)$/.test(basename(folder)) && ["lib", "libexec"].some((name) => existsSync(join(prefix, name)));
  return hasLibraries ? prefix : undefined;
}
