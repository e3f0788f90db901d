// Whom the chosen policy has refused or kept waiting, and what their keys have left.
import { resetButton } from "./actions.js";
import { buttons, byId, link } from "./dom.js";
import { dateAndTime, exact, leftOf, ruleOf } from "./format.js";
import { lookUp } from "./lookup.js";
import { figure, showList, table } from "./table.js";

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

function showKeys(policy, { keys }) {
  const columns = [
    ["Key", "key", (key) => key.key],
    ["Refused", "n", (key) => figure(exact(key.refused - key.wouldRefuse), "amber")],
    keys.some((key) => key.wouldRefuse) && ["Would refuse", "n", (key) => figure(exact(key.wouldRefuse), "violet")],
    ["Requests", "n", (key) => exact(key.requests)],
    ["Left", "n", leftOf],
    ["Rule", "", ruleOf],
    ["", "", (key) => buttons(resetButton(policy, { key: key.key, limit: key.limit }))],
  ];
  const draw = (shown) => table(columns.filter(Boolean), shown, (key) => key.key + ruleOf(key));
  showList(byId("keys"), { title: "Keys of the rate limits, the most refused first", items: keys, draw });
}

function showQuotas(policy, { quotas }) {
  const share = (key) => (key.limit ? key.used / key.limit : 1);
  const items = (quotas ?? []).flatMap((quota) => quota.keys).sort((one, other) => share(other) - share(one));
  const columns = [
    ["Key", "key", (key) => key.key],
    ["Quota", "", (key) => key.quota],
    ["Used", "n", (key) => exact(key.used)],
    ["Limit", "n", (key) => exact(key.limit)],
    ["Share", "n", (key) => figure(Math.floor(100 * share(key)) + "%", key.remaining ? "" : "amber")],
    ["Starts again", "whole", (key) => (key.resetsAt ? dateAndTime(key.resetsAt) : "never")],
    ["", "", (key) => buttons(resetButton(policy, { key: key.key, limit: key.quota }))],
  ];
  const draw = (shown) => table(columns, shown, (key) => key.quota + key.key);
  showList(byId("quotas"), {
    title: "Closest to their quotas",
    items,
    draw,
    empty: quotas && "No use since this instance started.",
  });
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
  showKeys(name, state);
  showQuotas(name, state);
}
