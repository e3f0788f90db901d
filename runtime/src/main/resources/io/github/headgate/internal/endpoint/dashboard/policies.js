// The list of policies, which the gateway sends with the troubled ones first.
import { byId, element, link } from "./dom.js";
import { exact, rounded } from "./format.js";
import { figure, showList, table } from "./table.js";

const SEVERITY_COLOURS = { CRITICAL: "red", WARNING: "amber" };

export function choosePolicy(name) {
  location.hash = encodeURIComponent(name);
}

const limitersOf = (row) => Object.values(row.state.concurrency);
const sumOf = (row, field) => limitersOf(row).reduce((sum, limiter) => sum + limiter[field], 0);

function inFlightOf(row) {
  if (limitersOf(row).length === 0) return figure(row.state.inFlight == null ? "–" : exact(row.state.inFlight));
  const limited = limitersOf(row).every((limiter) => limiter.limiting);
  return figure(exact(sumOf(row, "inFlight")) + (limited ? " of " + exact(sumOf(row, "limit")) : ""));
}

export function showPolicies({ policies, policyCount, chosen }) {
  const rate = (outcome, colour) => (row) => figure(rounded(row.perSecond[outcome] ?? 0), colour);
  const name = (row) => [
    row.severity in SEVERITY_COLOURS &&
      element("span", { class: SEVERITY_COLOURS[row.severity], role: "img", "aria-label": "needs attention" }, "● "),
    link(row.name, () => choosePolicy(row.name), { "aria-current": row.name === chosen?.name }),
    row.state.dryRun && element("span", { class: "muted", key: "dry" }, " dry run"),
  ];
  const columns = [
    ["Policy", "", name],
    ["Allowed/s", "n", rate("allowed")],
    ["Limited/s", "n", rate("limited", "amber")],
    ["Shed/s", "n", rate("shed", "red")],
    ["Would refuse/s", "n", rate("wouldReject", "violet")],
    [
      "Factor",
      "n",
      ({ state }) =>
        figure(state.reason ? String(Number(state.factor.toPrecision(2))) : "–", state.factor < 1 ? "amber" : ""),
    ],
    ["In flight", "n", inFlightOf],
    ["Waiting", "n", (row) => figure(exact(sumOf(row, "waiting") + (row.state.waiting ?? 0)), "amber")],
    ["Keys", "n", ({ state }) => figure(exact(state.liveKeys))],
  ];
  showList(byId("policies"), {
    items: policies,
    total: policyCount,
    draw: (rows) => table(columns, rows, (row) => row.name),
    empty: "No policy to show.",
  });
}
