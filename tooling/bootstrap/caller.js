import { delimiter, sep } from "node:path";

/**
 * Takes back what npm added to the environment. It describes this repository, and would have the agent run Cambium's
 * own `node`, `tsc` or `vitest` in the user's project.
 * @param {NodeJS.ProcessEnv} env
 * @param {string} root the repository
 * @param {string} [command] how npm was asked to start the program
 * @returns {string} the directory that npm was called from
 */
export function leaveNpm(env, root, command = "npm start") {
  const cwd = env.INIT_CWD ?? process.cwd();
  // npm puts every node_modules/.bin from here upwards in front of the caller's PATH, and its node-gyp-bin last.
  const folders = (env.PATH ?? "").split(delimiter);
  env.PATH = folders.slice(folders.findIndex((folder) => folder.endsWith(`${sep}node-gyp-bin`)) + 1).join(delimiter);
  for (const name of Object.keys(env)) if (/^(npm_.*|INIT_CWD|NODE|COLOR)$/.test(name)) delete env[name];
  env.PWD = cwd;
  const prefix = /^[\w./:@-]+$/.test(root) ? root : `'${root.replaceAll("'", "'\\''")}'`;
  env.CAMBIUM_STARTED_AS = cwd === root ? `${command} --` : `${command} --prefix ${prefix} --`;
  return cwd;
}
