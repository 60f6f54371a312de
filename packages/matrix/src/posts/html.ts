import { Marked } from "marked";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"]/g, (character) => ENTITIES[character] ?? "");
}

/** Servers and clients from before `m.mentions` look for the word itself. */
export function withoutRoomPing(text: string): string {
  return text.replace(/@(?=room\b)/gi, "@\u2060");
}

/** A link to a user is drawn as a mention, and other bots take it for one. */
function safeTarget(href: string): string | undefined {
  const url = URL.parse(href);
  if (!url || !["https:", "http:", "mailto:"].includes(url.protocol)) return undefined;
  return url.hostname === "matrix.to" && /^#\/(@|%40)/.test(url.hash) ? undefined : escapeHtml(url.href);
}

function anchor(href: string, label: string): string {
  const target = safeTarget(href);
  return target ? `<a href="${target}">${label}</a>` : label;
}

const markdown = new Marked({
  breaks: true,
  renderer: {
    html: ({ text, block }) =>
      block ? `<p>${escapeHtml(text.trim()).replaceAll("\n", "<br>")}</p>` : escapeHtml(text),
    // After an inline `<script>` or `<pre>`, marked would pass text through as it stands.
    text: (token) => (token.type === "text" && token.escaped ? escapeHtml(token.text) : false),
    code({ text, lang = "" }) {
      const language = /^[\w+#-]{1,30}(?=\s|$)/.exec(lang)?.[0];
      return `<pre><code${language ? ` class="language-${language}"` : ""}>${escapeHtml(text)}\n</code></pre>`;
    },
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
    link({ href, tokens }) {
      return anchor(href, this.parser.parseInline(tokens));
    },
    // Fetching an image would tell its host whatever the model put in the address.
    image: ({ href, text }) => anchor(href, escapeHtml(text || "image")),
  },
});

/** Only tags that the Markdown itself makes. HTML in the text is shown as text. */
export function toHtml(text: string): string {
  try {
    const html = markdown.parse(text, { async: false }).trim();
    // Code stays as it is, since people copy it.
    return html.replace(/<code.*?<\/code>|<[^>]*>|(@room\b)/gis, (all, word) => (word ? withoutRoomPing(all) : all));
  } catch {
    // Nesting deep enough overflows the parser's stack.
    return `<pre>${escapeHtml(text)}</pre>`;
  }
}

/** Markdown that sets someone's words off, so that no line of them can pass for the bot's own. */
export function blockQuote(text: string): string {
  return `> ${text.trim().replace(/\r\n?|\n/g, "\n> ")}`;
}
