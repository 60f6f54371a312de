/** Keeps a prompt in `open`, where the last one has the keyboard, until it is settled or a signal dismisses it. */
export function awaitPrompt<Prompt, Value>(
  open: Prompt[],
  make: (settle: (value: Value | undefined) => void) => Prompt,
  signals: readonly (AbortSignal | undefined)[],
  changed: () => void,
): Promise<Value | undefined> {
  const ended = AbortSignal.any(signals.filter((signal) => signal !== undefined));
  if (ended.aborted) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    const dismiss = (): void => settle(undefined);
    const prompt = make(settle);
    function settle(value: Value | undefined): void {
      open.splice(open.indexOf(prompt), 1);
      ended.removeEventListener("abort", dismiss);
      changed();
      resolve(value);
    }
    ended.addEventListener("abort", dismiss);
    open.push(prompt);
    changed();
  });
}
