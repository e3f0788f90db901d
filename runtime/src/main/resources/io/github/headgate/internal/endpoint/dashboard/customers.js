// The view of customers and spend: the search, the totals and the export.
import { creditButton } from "./actions.js";
import { urlOf } from "./api.js";
import { showCustomer } from "./customer.js";
import { button, buttons, byId, element, link, render } from "./dom.js";
import { amountOf, exact } from "./format.js";
import { figure, table } from "./table.js";
import { customerTable, watchCustomers } from "./usage.js";

export const CUSTOMERS_VIEW = "#/customers";
const PAGE_ROWS = 50;

let skipped = 0;
let opened = null;
let knownQuotas = [];

const valuesOf = (form) => Object.fromEntries(new FormData(byId(form)));
const splitsOf = (name) => knownQuotas.find((quota) => quota.name === name)?.reportBy ?? [];

const quotaTotals = (quotas) =>
  table(
    [
      ["Quota", "", (quota) => element("strong", {}, quota.name)],
      ["Customers", "n", (quota) => exact(quota.keys)],
      ["At their limit", "n", (quota) => figure(exact(quota.atLimit), "amber")],
      ["Used in all", "n", (quota) => amountOf(quota.used, quota.unit)],
    ],
    quotas,
    (quota) => quota.name,
  );

function pager({ rows, total, partial }) {
  const turn = (label, by) =>
    link(label, () => {
      skipped += by;
      refreshCustomers();
    });
  return element(
    "div",
    { class: "note heading", key: "pager" },
    rows.length
      ? `${exact(skipped + 1)} to ${exact(skipped + rows.length)} of ${exact(total)}.`
      : "No use is recorded.",
    partial && element("span", { class: "amber" }, "There are too many to search all. Type a key in full, or export."),
    buttons(skipped > 0 && turn("Previous", -PAGE_ROWS), skipped + rows.length < total && turn("Next", PAGE_ROWS)),
  );
}

async function showOpened() {
  if (opened) await showCustomer(opened, splitsOf(opened.quota), valuesOf("customer-search").at);
  byId("customer").hidden = !opened;
}

async function openCustomer(row) {
  opened = row;
  await showOpened().catch((failure) => render(byId("customers"), element("p", { class: "red" }, failure.message)));
  byId("customer-title").focus();
}

function showExport() {
  const { split, ...query } = valuesOf("export");
  const splits = splitsOf(query.quota);
  byId("export").elements.split.disabled = splits.length === 0;
  byId("download").href = urlOf("/reports/usage", { ...query, by: split ? splits : "", format: "csv" });
  byId("download").download = ["usage", query.quota, query.from, query.to].filter(Boolean).join("-") + ".csv";
}

function showForms({ quotas, today }) {
  const { from, to } = byId("export").elements;
  if (knownQuotas.length === 0) [from.value, to.value] = [today.replace(/\d+$/, "01"), today];
  knownQuotas = quotas;
  for (const form of ["customer-search", "export"]) {
    const options = quotas.map(({ name }) => element("option", { key: name }, name));
    const all = element("option", {}, "All");
    all.value = "";
    render(byId(form).elements.quota, all, options);
  }
  showExport();
}

const tickCustomers = watchCustomers(byId("customers"), (report) => {
  const totals = report.quotas.filter((quota) => quota.keys > 0);
  showForms(report);
  render(
    byId("customer-actions"),
    report.quotas.length > 0 && [creditButton(null), button("Export", () => byId("download").focus())],
  );
  render(byId("totals"), totals.length > 0 && quotaTotals(totals));
  render(
    byId("customers"),
    report.rows.length > 0 && customerTable(report.rows, openCustomer),
    report.quotas.length > 0 ? pager(report) : element("p", { class: "muted" }, "No policy has a quota."),
  );
  return showOpened();
});

export const refreshCustomers = () => tickCustomers({ ...valuesOf("customer-search"), next: skipped });

/** From another view. A `row` is opened too. */
export function findCustomers(text, row = null) {
  byId("customer-search").reset();
  byId("customer-search").elements.filter.value = text;
  [skipped, opened] = [0, row];
  location.hash = CUSTOMERS_VIEW;
}

export function startCustomers() {
  byId("customer-search").onsubmit = (event) => event.preventDefault();
  byId("customer-search").oninput = () => {
    [skipped, opened] = [0, null];
    refreshCustomers();
  };
  byId("export").oninput = showExport;
}
