// Requests that were really refused, each with the way to lift it.
import { clientField, resetButton } from "./actions.js";
import { read } from "./api.js";
import { buttons, byId, element, link, render } from "./dom.js";
import { dateAndTime, exact, timeOfDay } from "./format.js";
import { showList, table } from "./table.js";

const isToday = (time) => new Date(time).toDateString() === new Date().toDateString();
const twoLines = (first, second) => [first, second && element("div", { class: "muted" }, second)];

/** With `lookUp`, a row also leads to all that its client meets. */
export const refusalTable = (refusals, lookUp) =>
  table(
    [
      ["Client", "key", ({ consumer, address }) => twoLines(consumer ?? address, consumer && address)],
      [
        "Got",
        "words",
        ({ status, sentence, traceId }) => twoLines(`${status}: ${sentence}`, traceId && "trace " + traceId),
      ],
      ["Key", "key", ({ key, limit }) => twoLines(key, limit && "in " + limit)],
      ["Times", "n", ({ alike }) => exact(alike)],
      ["At", "n", ({ time }) => (isToday(time) ? timeOfDay(time) : dateAndTime(time))],
      [
        "",
        "",
        ({ id, policy, resettable, consumer, address }) =>
          buttons(
            resettable && resetButton(policy, { refusal: id }),
            lookUp && link("Look up", () => lookUp(consumer ?? address)),
          ),
      ],
    ],
    refusals,
    ({ id }) => id.slice(0, 16),
  );

/** Of a pasted error, only the id goes into the URL. */
export async function showRefusals(lookUp) {
  const typed = byId("refusal-filter").value.trim();
  const id = /\b[\da-f]{32}\b/i.exec(typed)?.[0];
  const query = id ? { id } : typed && clientField(typed);
  const report = await read("/reports/refusals", query).catch((failure) => failure);
  if (typed !== byId("refusal-filter").value.trim()) return;
  if (report instanceof Error) return render(byId("refusals"), element("p", { class: "red" }, report.message));
  showList(byId("refusals"), {
    items: report.refusals,
    total: report.total,
    draw: (shown) => refusalTable(shown, lookUp),
    empty: typed ? "This instance has no such refusal. It may be another instance's, or too old." : "None yet.",
  });
}
