// One customer's use by day, by model and so on, and its credits, straight from the export.
import { read } from "./api.js";
import { byId, element, render } from "./dom.js";
import { amountOf, dateAndTime } from "./format.js";
import { table } from "./table.js";

const MOST_PARTS = 31;

function splitTable(name, parts, unit) {
  const ordered = parts.toSorted((one, other) =>
    name === "day" ? other.day.localeCompare(one.day) : other.used - one.used,
  );
  const most = Math.max(...parts.map((part) => part.used));
  const columns = [
    [name[0].toUpperCase() + name.slice(1), "key", (part) => part[name] || "not recorded"],
    ["Used", "n", (part) => amountOf(part.used, unit)],
    ["", "bar", (part) => element("progress", { value: part.used, max: most, "aria-hidden": "true" })],
  ];
  return element(
    "div",
    { key: name },
    element("h3", {}, "By " + name),
    table(columns, ordered.slice(0, MOST_PARTS), (part) => part[name]),
    parts.length > MOST_PARTS && element("p", { class: "note" }, `The export has ${parts.length - MOST_PARTS} more.`),
  );
}

const creditTable = (credits, unit) =>
  table(
    [
      ["Given", "words", ({ at }) => dateAndTime(at)],
      ["Amount", "n", ({ amount }) => amountOf(amount, unit)],
      ["Why", "", ({ reason }) => reason],
      ["By", "words", ({ by }) => by],
    ],
    credits.toReversed(),
    ({ id }) => id,
  );

/** `reportBy` names the quota's splits, and `at` a day of the row's period. */
export async function showCustomer({ quota, key, from, unit }, reportBy, at) {
  const rowsBy = async (by) =>
    (await read("/reports/usage", { quota, key, at, by })).usage.filter((row) => row.from === from);
  const [[whole], ...splits] = await Promise.all(["", ...reportBy].map(rowsBy));
  const used = splits.map((parts) => parts.filter((part) => part.used > 0));
  render(byId("customer-title"), `${key} has used ${amountOf(whole?.used ?? 0, unit)} in ${quota}`);
  render(
    byId("splits"),
    reportBy.map((name, i) => used[i].length > 0 && splitTable(name, used[i], unit)),
    reportBy.length === 0 &&
      element("p", { class: "muted" }, "To see its use by day or by model, give the quota report-by: [day, model]."),
  );
  render(
    byId("credits"),
    element("h3", {}, "Credits"),
    whole?.credits ? creditTable(whole.credits, unit) : element("p", { class: "muted" }, "None in this period."),
  );
}
