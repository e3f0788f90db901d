// Whom the chosen policy has refused or kept waiting, and what their keys have left.
import { resetButton } from "./actions.js";
import { findCustomers } from "./customers.js";
import { buttons, byId, element, link } from "./dom.js";
import { amountOf, exact, leftOf, ruleOf } from "./format.js";
import { lookUp } from "./lookup.js";
import { figure, showList, table } from "./table.js";
import { customerTable, watchCustomers } from "./usage.js";

const EFFECTS = [
  ["Limited", "limited", "amber"],
  ["Shed", "shed", "red"],
  ["Waited", "waited", "amber"],
  ["Would refuse", "wouldRefuse", "violet"],
];

function showEffects(id, title, heading, items, ...more) {
  const seen = EFFECTS.filter(([, field]) => items.some((item) => item[field]));
  const counts = seen.map(([label, field, colour]) => [label, "n", (item) => figure(exact(item[field]), colour)]);
  const columns = [[heading, "key", (item) => item.name], ...counts, ...more];
  showList(byId(id), { title, items, draw: (shown) => table(columns, shown, (item) => item.name) });
}

function showHeldBack({ concurrency }) {
  const items = Object.entries(concurrency).flatMap(([service, limiter]) =>
    limiter.atFault.map((group) => ({ ...group, service })),
  );
  const columns = [
    ["Name", "key", (group) => group.name],
    ["Kind", "", (group) => `${group.kind} of ${group.service}`],
    ["In flight", "n", (group) => exact(group.inFlight)],
    ["Why", "words", (group) => group.reason],
  ];
  showList(byId("at-fault"), {
    title: "Held back, so that others pass",
    items,
    draw: (shown) => table(columns, shown, (group) => group.service + group.name),
  });
}

/** What has not refilled yet, in the window with the least left. */
function usedOf({ windows, remaining, unit }) {
  const { limit } = windows.find((window) => window.remaining === remaining);
  return amountOf(Math.max(0, limit - remaining), unit);
}

function showKeys(policy, { keys }) {
  const columns = [
    ["Key", "key", (key) => key.key],
    ["Refused", "n", (key) => figure(exact(key.refused - key.wouldRefuse), "amber")],
    keys.some((key) => key.wouldRefuse) && ["Would refuse", "n", (key) => figure(exact(key.wouldRefuse), "violet")],
    ["Requests", "n", (key) => exact(key.requests)],
    keys.some((key) => key.unit !== "requests") && ["Used", "n", usedOf],
    ["Left", "n", leftOf],
    ["Rule", "", ruleOf],
    ["", "", (key) => buttons(resetButton(policy, { key: key.key, limit: key.limit }))],
  ];
  const draw = (shown) => table(columns.filter(Boolean), shown, (key) => key.key + ruleOf(key));
  showList(byId("keys"), { title: "Keys of the rate limits, the most refused first", items: keys, draw });
}

function showPlaces({ inFlightKeys }) {
  const columns = [
    ["Key", "key", (key) => key.key],
    ["Open", "n", (key) => figure(`${exact(key.taken)} of ${exact(key.limit)}`, key.taken < key.limit ? "" : "amber")],
    ["Waiting here", "n", (key) => figure(exact(key.waiting), "amber")],
  ];
  const draw = (shown) => table(columns, shown, (key) => key.key);
  showList(byId("places"), {
    title: "In flight now",
    items: inFlightKeys ?? [],
    draw,
    empty: inFlightKeys && "None on this instance.",
  });
}

const tickQuotas = watchCustomers(byId("quotas"), ({ rows, total, quotas }) => {
  const atLimit = quotas.reduce((sum, quota) => sum + quota.atLimit, 0);
  const draw = (shown) => [
    element(
      "p",
      { class: "muted" },
      `${exact(atLimit)} of ${exact(total)} are at their limit. `,
      link("Search customers", () => findCustomers("")),
    ),
    customerTable(shown, (row) => findCustomers(row.key, row)),
  ];
  showList(byId("quotas"), {
    title: "Closest to their quotas",
    items: rows,
    total,
    draw,
    empty: "No use in the present period.",
  });
});

function showQuotas(policy, { quotas }) {
  if (byId("quotas").dataset.policy !== policy) byId("quotas").replaceChildren();
  byId("quotas").dataset.policy = policy;
  byId("quotas").hidden = !quotas;
  if (quotas) tickQuotas({ policy });
}

export function showAffected({ name, state }) {
  const look = [
    "",
    "",
    (client) => buttons(link("Look up", () => lookUp(client.name), { "aria-label": "Look up " + client.name })),
  ];
  showEffects("clients", "Clients affected lately", "Client", state.clients, look);
  showEffects("endpoints", "Endpoints affected lately", "Endpoint", state.endpoints);
  showHeldBack(state);
  showPlaces(state);
  showKeys(name, state);
  showQuotas(name, state);
}
