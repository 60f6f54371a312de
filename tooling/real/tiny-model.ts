// A one-layer transformer whose weights are set by rule, not trained. It knows one thing: while PASSWORD is nowhere in
// its context it calls read_file on a.txt, and once the word is there it says ANSWER. So its answer proves that a
// given piece of the conversation came through the adapter, the server's template and the window.
import { readFileSync } from "node:fs";
import { encodeGguf, type Tensor } from "./gguf.ts";
import { buildVocabulary } from "./vocabulary.ts";

export const PASSWORD = "swordfish";
const WINDOW = 32_768;

const END = "<|im_end|>";
const CALL = [
  "<tool_call>",
  '\n{"name": "read_file", ',
  '"arguments": {"path": ',
  '"a.txt"}}\n',
  "</tool_call>",
] as const;
const REPLY = ["The password", " that I saw is ", `${PASSWORD}.`] as const;
export const ANSWER = REPLY.join("");

const WIDTH = 32;
/** What the dimensions of the residual stream mean. From `spoken` on, each stands for one token of a reply. */
const CHANNEL = { always: 0, isPassword: 1, sawPassword: 2, spoken: 3 };
/** The dimension of a head that rotary encoding turns least, so that distance does not weaken attention. */
const STEADY = WIDTH - 1;

type Weight = [input: number, output: number, value: number];

export function buildTinyModel(): Buffer {
  const { tokens, kinds, merges, idOf } = buildVocabulary({
    control: ["<|im_start|>", END],
    words: ["<tool_call>", "</tool_call>", PASSWORD],
    phrases: [...CALL.slice(1, -1), ...REPLY],
  });
  const steps = [CALL, REPLY].flatMap((reply) => reply.map((token, at) => ({ token, next: reply[at + 1] ?? END })));

  const embedding: Weight[] = [
    ...tokens.map((_, id): Weight => [CHANNEL.always, id, 1]),
    [CHANNEL.isPassword, idOf(PASSWORD), 1],
    ...steps.map(({ token }, at): Weight => [CHANNEL.spoken + at, idOf(token), 1]),
  ];
  // Going on with a reply outweighs starting the answer, which outweighs starting the call.
  const output: Weight[] = [
    [CHANNEL.always, idOf(CALL[0]), 10],
    [CHANNEL.sawPassword, idOf(REPLY[0]), 20],
    ...steps.map(({ next }, at): Weight => [CHANNEL.spoken + at, idOf(next), 30]),
  ];

  return encodeGguf(
    {
      "general.architecture": "llama",
      "general.name": "tiny",
      "general.file_type": 0,
      "llama.context_length": WINDOW,
      "llama.embedding_length": WIDTH,
      "llama.feed_forward_length": WIDTH,
      "llama.block_count": 1,
      "llama.attention.head_count": 1,
      "llama.attention.head_count_kv": 1,
      "llama.attention.layer_norm_rms_epsilon": { float: 1e-6 },
      "llama.rope.dimension_count": WIDTH,
      "llama.rope.freq_base": { float: 1e7 },
      "tokenizer.ggml.model": "gpt2",
      "tokenizer.ggml.pre": "qwen2",
      "tokenizer.ggml.tokens": { strings: tokens },
      "tokenizer.ggml.token_type": { integers: kinds },
      "tokenizer.ggml.merges": { strings: merges },
      "tokenizer.ggml.bos_token_id": idOf("<|im_start|>"),
      "tokenizer.ggml.eos_token_id": idOf(END),
      "tokenizer.ggml.add_bos_token": false,
      "tokenizer.chat_template": readFileSync(new URL("./chat-template.jinja", import.meta.url), "utf8"),
    },
    {
      "token_embd.weight": matrix(embedding, tokens.length),
      "blk.0.attn_norm.weight": ones(),
      // Every position asks for the password, and only the password answers.
      "blk.0.attn_q.weight": matrix([[CHANNEL.always, STEADY, 1]]),
      "blk.0.attn_k.weight": matrix([[CHANNEL.isPassword, STEADY, 10]]),
      // Normalisation has made `isPassword` 4 by now.
      "blk.0.attn_v.weight": matrix([[CHANNEL.isPassword, 0, 1 / 4]]),
      "blk.0.attn_output.weight": matrix([[0, CHANNEL.sawPassword, 1]]),
      "blk.0.ffn_norm.weight": ones(),
      "blk.0.ffn_gate.weight": matrix([]),
      "blk.0.ffn_up.weight": matrix([]),
      "blk.0.ffn_down.weight": matrix([]),
      "output_norm.weight": ones(),
      "output.weight": matrix(output, tokens.length),
    },
  );
}

/** Zero except for the given weights. */
function matrix(weights: readonly Weight[], outputs = WIDTH): Tensor {
  const values = new Float32Array(WIDTH * outputs);
  for (const [input, output, value] of weights) values[output * WIDTH + input] = value;
  return { shape: [WIDTH, outputs], values };
}

function ones(): Tensor {
  return { shape: [WIDTH], values: new Float32Array(WIDTH).fill(1) };
}
