/** Non-zero while the main thread must not be unwound. The relay's thread reads it. */
export const shield = new Int32Array(new SharedArrayBuffer(4));

/** For short work that would stay broken if it were stopped halfway, such as Node loading its compiler. */
export function shielded<Result>(action: () => Result): Result {
  Atomics.store(shield, 0, 1);
  try {
    return action();
  } finally {
    Atomics.store(shield, 0, 0);
  }
}
