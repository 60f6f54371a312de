// A byte-level BPE vocabulary that spells any text, at two to three bytes of English to a token.
const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
const KIND = { normal: 1, control: 3, word: 4 };

/** Each repetition costs exactly one token, and four bytes as in real vocabularies. */
export const ONE_TOKEN = " the";

export interface Vocabulary {
  tokens: string[];
  kinds: number[];
  merges: string[];
  idOf(text: string): number;
}

export interface AddedTokens {
  /** Structure, which is never shown. */
  control: string[];
  /** Text that is one token wherever it stands. */
  words: string[];
  /** Text that the model can say in one token, but that reading never produces. */
  phrases: string[];
}

export function buildVocabulary({ control, words, phrases }: AddedTokens): Vocabulary {
  const space = spell(" ");
  const pairs = LETTERS.flatMap((first) => LETTERS.map((second) => [first, second]));
  const merges = [
    ["t", "h"],
    ["th", "e"],
    [space, "the"],
    ...pairs.filter((pair) => pair.join("") !== "th"),
    ...pairs.map((pair) => [space, pair.join("")]),
  ];
  const normal = [...BYTE_SYMBOLS, ...merges.map((parts) => parts.join("")), ...phrases.map(spell)];
  const tokens = [...normal, ...control, ...words];
  return {
    tokens,
    kinds: [...normal.map(() => KIND.normal), ...control.map(() => KIND.control), ...words.map(() => KIND.word)],
    merges: merges.map((parts) => parts.join(" ")),
    idOf: (text) => tokens.lastIndexOf(spell(text)),
  };
}

/** Byte-level BPE writes printable bytes as themselves, and the others as the characters from U+0100 on. */
const BYTE_SYMBOLS = ((): string[] => {
  let substitute = 0x100;
  return Array.from({ length: 256 }, (_, byte) => {
    const printable = (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte !== 0xad);
    return String.fromCodePoint(printable ? byte : substitute++);
  });
})();

function spell(text: string): string {
  return [...Buffer.from(text)].map((byte) => BYTE_SYMBOLS[byte]).join("");
}
