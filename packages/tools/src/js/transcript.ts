/** Characters kept from each end of what one run prints. */
const KEPT = 500_000;

/** Collects output in bounded memory: its start and its end. */
export function createTranscript(): { add(text: string): void; take(): string } {
  let [head, tail, dropped] = ["", "", 0];
  return {
    add(text) {
      const room = KEPT - head.length;
      head += text.slice(0, room);
      tail += text.slice(room);
      if (tail.length <= 2 * KEPT) return;
      dropped += tail.length - KEPT;
      tail = tail.slice(-KEPT);
    },
    take() {
      const text = dropped > 0 ? `${head}\n[${dropped} characters of output were dropped]\n${tail}` : head + tail;
      [head, tail, dropped] = ["", "", 0];
      return text;
    },
  };
}
