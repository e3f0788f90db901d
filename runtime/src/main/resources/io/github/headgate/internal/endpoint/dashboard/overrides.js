// The overrides in force.
import { clientButtons, endButton } from "./actions.js";
import { buttons, byId, element, render } from "./dom.js";
import { dateAndTime, timeSpan } from "./format.js";
import { showList, table } from "./table.js";

const targetOf = (override) => override.address ?? override.consumer ?? override.policy;

function reachOf({ fleet, shared }) {
  if (shared === false) return element("span", { class: "red" }, "here only, until Redis is back");
  return fleet ? "the fleet" : "this instance";
}

export const overrideTable = (overrides) =>
  table(
    [
      ["For", "key", targetOf],
      ["What", "whole", ({ kind, factor }) => kind.replace("-", " ") + (factor ? " × " + factor : "")],
      ["Why", "", ({ reason }) => reason],
      ["By", "words", ({ operator }) => operator],
      ["Where", "words", reachOf],
      ["Ends in", "n", ({ seconds, until }) => element("span", { title: dateAndTime(until) }, timeSpan(seconds))],
      ["", "", (override) => buttons(endButton(override))],
    ],
    overrides,
    (override) => `${override.kind} ${targetOf(override)}`,
  );

export function showOverrides({ overrides, overrideCount }) {
  render(byId("override-actions"), clientButtons(null));
  showList(byId("overrides"), { items: overrides, total: overrideCount, draw: overrideTable, empty: "None." });
}
