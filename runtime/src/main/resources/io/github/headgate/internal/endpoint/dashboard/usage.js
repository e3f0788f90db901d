// Rows of the usage report as a table, and the way to keep them fresh.
import { creditButton, resetButton } from "./actions.js";
import { read } from "./api.js";
import { actionEvents } from "./dialog.js";
import { buttons, element, link, render } from "./dom.js";
import { amountOf, dateAndTime } from "./format.js";
import { figure, table } from "./table.js";

const LEAST_PAUSE_MILLIS = 2000;

/**
 * Gives a function to call with the query at every tick. A report takes a pass over all customers, so it is read one at
 * a time, and again only after nine times as long as it took, unless the query has changed or an action was done.
 */
export function watchCustomers(container, show) {
  let [asked, due, busy] = ["", 0, false];
  let wanted;
  actionEvents.addEventListener("done", () => (asked = ""));
  return async function tick(query) {
    wanted = query;
    if (busy || (JSON.stringify(query) === asked && Date.now() < due)) return;
    [asked, busy] = [JSON.stringify(query), true];
    const start = Date.now();
    await read("/reports/customers", query)
      .then((report) => JSON.stringify(wanted) === asked && show(report))
      .catch((failure) => render(container, element("p", { class: "red" }, failure.message)));
    [due, busy] = [Date.now() + Math.max(LEAST_PAUSE_MILLIS, 9 * (Date.now() - start)), false];
    if (JSON.stringify(wanted) !== asked) await tick(wanted);
  };
}

const rowId = ({ quota, key, from }) => [quota, key, from].join("\n");

const note = (text, colour = "muted") => element("div", { class: colour }, text);

function shareOf({ used, limit, limitNow, credited, remaining }) {
  if (remaining == null) return figure("–");
  const whole = (limitNow ?? limit) + credited;
  return figure((whole > 0 ? Math.floor((100 * used) / whole) : 100) + "%", remaining ? "" : "amber");
}

/** `open` shows one row's use and credits. */
export function customerTable(rows, open) {
  const columns = [
    ["Customer", "key", (row) => link(row.key.includes("|") ? row.key : (row.consumer ?? row.key), () => open(row))],
    rows.some((row) => row.group) && ["Group", "key", (row) => row.group],
    ["Plan", "", (row) => row.plan.join(", ")],
    ["Quota", "words", (row) => row.quota],
    ["Used", "n", (row) => [amountOf(row.used, row.unit), !row.complete && note("may be short", "amber")]],
    [
      "Limit",
      "n",
      (row) => [amountOf(row.limit, row.unit), row.limitNow != null && note("now " + amountOf(row.limitNow, row.unit))],
    ],
    rows.some((row) => row.credited) && [
      "Credited",
      "n",
      (row) => figure(row.credited ? amountOf(row.credited, row.unit) : "0"),
    ],
    [
      "Left",
      "n",
      ({ remaining, unit }) =>
        remaining == null
          ? "no limit"
          : element("span", { class: remaining ? "" : "amber" }, amountOf(remaining, unit)),
    ],
    ["Share", "n", shareOf],
    ["Ends", "words", (row) => (row.to ? dateAndTime(row.to) : "never")],
    [
      "",
      "",
      ({ key, quota, unit, plan, present, used, credited }) =>
        buttons(
          present && [
            creditButton({ key, quota }, unit),
            plan[0] && used > credited && resetButton(plan[0], { key, limit: quota }),
          ],
        ),
    ],
  ];
  return table(columns.filter(Boolean), rows, rowId);
}
