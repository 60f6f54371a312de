import { failure } from "../files/failure.ts";
import type { Repository } from "./repository.ts";

/** Only ids of commits are passed on: an option could write a file, and a tree or a blob would hide its real path. */
export async function commitOf(repository: Repository, name: string): Promise<string> {
  const commit = /^[-^]|\0/.test(name) ? undefined : await findCommit(repository, name);
  if (commit) return commit;
  throw failure(`"${name}" is not a commit in this repository. Give a branch, a tag, a hash or the like of HEAD~2.`);
}

export function findCommit(repository: Repository, name: string): Promise<string | undefined> {
  return repository.ask("rev-parse", "--verify", "--quiet", `${name}^{commit}`);
}

/** A commit or a range, with each name replaced by its id. */
export async function resolveRange(repository: Repository, ref: string): Promise<string> {
  const [, from, dots, to] = /^(.*?)(\.\.\.?)(.*)$/.exec(ref) ?? [];
  if (!dots) return commitOf(repository, ref);
  return (await Promise.all([from, to].map((name) => commitOf(repository, name || "HEAD")))).join(dots);
}

/** What to compare with where there is no earlier commit. Its id depends on the repository's hash function. */
export async function emptyTree(repository: Repository): Promise<string> {
  const tree = await repository.ask("hash-object", "-t", "tree", "--stdin");
  if (!tree) throw failure("git could not name the empty tree.");
  return tree;
}
