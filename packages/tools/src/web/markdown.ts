// @ts-expect-error The package ships no types.
import gfm from "@joplin/turndown-plugin-gfm";
import Turndown from "turndown";

/** The part of the DOM that is used here. */
interface PageNode {
  nodeName: string;
  textContent: string;
  className: string;
  getAttribute(name: string): string | null;
  querySelector(selectors: string): PageNode | null | undefined;
  closest(selectors: string): PageNode | null;
  matches(selectors: string): boolean;
}

const CLUTTER =
  "script, style, noscript, template, svg, iframe, dialog, select, button, nav, [role=navigation], [aria-hidden=true]";
const BLOCKS = "table, ul, ol, h1, h2, h3, h4, h5, h6, hr, blockquote, pre";
const layouts = new WeakMap<PageNode, boolean>();
const MAIN = "main, [role=main]";

/** A page's title and its main content, without scripts and navigation, and with absolute links. */
export function toMarkdown(html: string, url: string): string {
  const page = { title: "", base: url, main: [] as string[] };
  const service = new Turndown({ headingStyle: "atx", codeBlockStyle: "fenced", bulletListMarker: "-" });
  service.use([gfm.tables, gfm.strikethrough, gfm.taskListItems]);
  // A model reads this and no renderer does, so `snake\_case` would only be copied wrongly.
  service.escape = (text) => text;
  const rule = (selectors: string, replace: (content: string, node: PageNode) => string): void => {
    service.addRule(selectors, { filter: (node: PageNode) => node.matches(selectors), replacement: replace });
  };
  const absolute = (link: string | null): string | undefined => {
    const target = link && !link.startsWith("#") ? URL.parse(link, page.base) : null;
    return target && /^(https?|mailto):$/.test(target.protocol) ? target.href : undefined;
  };

  // Later rules win.
  rule("a", (content, node) => {
    const [text, href] = [content.trim().replace(/\s*\n\s*/g, " "), absolute(node.getAttribute("href"))];
    return text && href ? `[${text}](${href})` : text;
  });
  rule("img", (_, node) => {
    const alt = node.getAttribute("alt")?.trim();
    return alt ? `![${alt}](${absolute(node.getAttribute("src")) ?? ""})` : "";
  });
  // The plug-in would leave these as HTML. Their cells read well enough one after another.
  service.addRule("layout", {
    filter: (node: PageNode) => node.matches("table, tr, th, td") && holdsBlocks(node.closest("table")),
    replacement: (content) => `\n\n${content.trim()}\n\n`,
  });
  rule("pre", (_, node) => fenced(node));
  rule(MAIN, (content, node) => {
    if (!page.main.some((inner) => content.includes(inner)) && content.trim() && !node.closest("[hidden]")) {
      page.main.push(content.trim());
    }
    return content;
  });
  rule("title", (_, node) => {
    if (!node.closest("svg")) page.title ||= node.textContent.trim();
    return "";
  });
  rule(CLUTTER, () => "");
  page.base = absolute(/<base\s[^>]{0,200}?href\s*=\s*["']?([^"'\s>]+)/i.exec(html)?.[1] ?? null) ?? url;

  const whole = service.turndown(html);
  const body = page.main.join("\n\n") || whole;
  return body && page.title && !body.startsWith(`# ${page.title}`) ? `Title: ${page.title}\n\n${body}` : body;
}

function holdsBlocks(table: PageNode | null): boolean {
  if (table && !layouts.has(table)) layouts.set(table, Boolean(table.querySelector(BLOCKS)));
  return (table && layouts.get(table)) ?? false;
}

function fenced(pre: PageNode): string {
  const code = pre.textContent.replace(/\n$/, "");
  const [, language = ""] =
    /lang(?:uage)?-([\w+#-]+)/.exec(`${pre.className} ${pre.querySelector("code")?.className}`) ?? [];
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `\n\n${fence}${language}\n${code}\n${fence}\n\n`;
}
