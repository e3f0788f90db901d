// The latest changes and their reasons.
import { byId, element } from "./dom.js";
import { timeOfDay } from "./format.js";
import { showList, table } from "./table.js";

const CHANGE_COLUMNS = [
  ["What", "", ({ what, reason }) => [what, reason && element("div", { class: "muted" }, reason)]],
  ["Policy", "", ({ policy }) => policy],
  ["At", "n", ({ at }) => timeOfDay(at)],
];

export function showChanges({ changes }) {
  const draw = (shown) => table(CHANGE_COLUMNS, shown, ({ at, policy, what }) => at + policy + what);
  showList(byId("changes"), { items: changes, draw, empty: "Nothing has changed yet." });
}
