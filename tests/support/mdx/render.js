// Compiles and renders each MDX file of a JSON array on standard input, as several kinds of site would.
import { json } from "node:stream/consumers";
import { evaluate } from "@mdx-js/mdx";
import matter from "gray-matter";
import { createElement } from "react";
import * as runtime from "react/jsx-runtime";
import { renderToStaticMarkup } from "react-dom/server";
import remarkFrontmatter from "remark-frontmatter";
import remarkGfm from "remark-gfm";
import remarkMath from "remark-math";

const SITES = { plain: [], gfm: [remarkGfm], math: [remarkGfm, remarkMath] };
const TAGS = new Set(["br", "code", "del", "em", "p", "strong", "sup"]);

function refuseCode(node) {
  if (/Expression|Esm/.test(node.type)) throw new Error(`${node.type}: ${node.value}`);
  if (node.type.startsWith("mdxJsx")) {
    const plain = node.attributes.every(({ name, value }) => name === "id" && typeof value === "string");
    if (!plain || !TAGS.has(node.name)) throw new Error(`tag: ${node.name}`);
  }
  if (/^\s*(javascript|vbscript|data|file):/i.test(node.url ?? "")) throw new Error(`link: ${node.url}`);
  node.children?.forEach(refuseCode);
}

async function render(mdx, site) {
  try {
    const remarkPlugins = [remarkFrontmatter, ...SITES[site], () => refuseCode];
    const { default: Page } = await evaluate(mdx, { ...runtime, remarkPlugins });
    const header = mdx.startsWith("---\n") ? matter(mdx).data : {};
    return { html: renderToStaticMarkup(createElement(Page)), header };
  } catch (error) {
    return { error: String(error) };
  }
}

const pages = [];
for (const { mdx, site } of await json(process.stdin)) pages.push(await render(mdx, site));
process.stdout.write(JSON.stringify(pages));
