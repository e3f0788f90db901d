// Tables that show their first rows until asked for more.
import { element, link, render } from "./dom.js";
import { exact } from "./format.js";

const FIRST_ROWS = 8;
const expanded = new Set();

/** A cell's content, with a class of its own. */
export class Styled {
  constructor(content, style) {
    this.content = content;
    this.style = style;
  }
}

/** A figure, which is coloured unless it is zero. A phone leaves a zero out. */
export const figure = (text, colour = "") => new Styled(text, text === "0" || text === "–" ? "idle" : colour);

/** Each column is `[heading, class, cell of an item]`. */
export function table(columns, items, keyOf) {
  const cell = (item, [heading, style, content]) => {
    const value = content(item);
    const styled = value instanceof Styled ? value : new Styled(value, "");
    return element("td", { class: `${style} ${styled.style}`.trim(), "data-label": heading }, styled.content);
  };
  const headings = columns.map(([heading, style]) =>
    element(heading ? "th" : "td", { class: style === "n" ? style : "" }, heading),
  );
  const rows = items.map((item) =>
    element(
      "tr",
      { key: keyOf(item) },
      columns.map((column) => cell(item, column)),
    ),
  );
  return element(
    "table",
    { class: "rows" },
    element("thead", {}, element("tr", {}, headings)),
    element("tbody", {}, rows),
  );
}

/** Shows `draw(items)` for the first few items. `total` may be more than the gateway has sent. */
export function showList(container, list) {
  const { title, items, draw, empty, total = items.length, first = FIRST_ROWS } = list;
  const all = expanded.has(container);
  const toggle = () => {
    if (!expanded.delete(container)) expanded.add(container);
    showList(container, list);
  };
  const shown = all ? items : items.slice(0, first);
  render(
    container,
    title && (items.length > 0 || Boolean(empty)) && element("h3", {}, title),
    items.length ? draw(shown) : empty && element("p", { class: "muted", key: "empty" }, empty),
    items.length > first &&
      element(
        "p",
        { class: "note", key: "more" },
        `${exact(shown.length)} of ${exact(total)}. `,
        link(all ? "Show fewer" : "Show more", toggle, { key: "toggle" }),
      ),
  );
}
