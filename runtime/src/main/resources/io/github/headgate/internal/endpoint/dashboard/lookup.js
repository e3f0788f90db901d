// Looks up a client or a request, and shows all that it meets.
import { clientButtons, clientField, resetButton } from "./actions.js";
import { post, read } from "./api.js";
import { actionEvents } from "./dialog.js";
import { buttons, byId, element, render } from "./dom.js";
import { amountOf, leftOf, ruleOf, timeOfDay } from "./format.js";
import { overrideTable } from "./overrides.js";
import { refusalTable } from "./refusals.js";
import { table } from "./table.js";

const MOST_ROUTES_NAMED = 4;
const MOST_REFUSALS = 3;
let asked = null;

function routesOf({ routes }) {
  const more = routes.length - MOST_ROUTES_NAMED;
  return routes.slice(0, MOST_ROUTES_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

function standingOf({ keys, quotas, inFlight, concurrency }) {
  const line = (exhausted, text) => element("div", { class: exhausted ? "amber" : "" }, text);
  return [
    keys.map((key) => line(key.retryAfterSeconds, `${key.key}: ${leftOf(key)} (${ruleOf(key)})`)),
    quotas.map((key) =>
      line(
        !key.remaining,
        `${key.key}: ${amountOf(key.remaining, key.unit)} of ${amountOf(key.limit, key.unit)} in ${key.quota}`,
      ),
    ),
    inFlight.map((key) => line(key.taken >= key.limit, `${key.key}: ${key.taken} of ${key.limit} in flight`)),
    concurrency &&
      line(
        concurrency.shedding,
        `upstream: ${concurrency.inFlight} in flight, ` +
          (concurrency.limiting ? "limit " + concurrency.limit : "no limit now"),
      ),
  ];
}

const findingTable = (findings, fields, refusing) =>
  table(
    [
      [
        "Policy",
        "",
        (found) => [element("strong", {}, found.policy), element("div", { class: "muted" }, found.level + " level")],
      ],
      ["Routes", "", routesOf],
      ["Status", "words", (found) => found.status + (found.dryRun && found.applies ? " as a dry run" : "")],
      ["Left", "", standingOf],
      ["", "", (found) => buttons(found.keys.length + found.quotas.length > 0 && resetButton(found.policy, fields))],
    ],
    findings.toSorted(
      (one, other) => refusing.includes(other.policy) - refusing.includes(one.policy) || other.applies - one.applies,
    ),
    (found) => found.policy + found.status + found.routes,
  );

const routeTable = (routes) =>
  table(
    [
      ["Route", "key", ([route]) => route],
      ["Gets", "words", ([, { refused, sentence }]) => element("span", { class: refused ? "amber" : "" }, sentence)],
    ],
    Object.entries(routes).toSorted(([, one], [, other]) => other.refused - one.refused),
    ([route]) => route,
  );

function showExplanation({ outcome, routes, route, consumer, assumptions, overrides, policies }, refusals, fields) {
  const facts = [consumer && "Consumer " + consumer, route && "Route " + route, "As of " + timeOfDay(Date.now())];
  const targets = [consumer && { consumer }, fields.address && { address: fields.address }].filter(Boolean);
  render(
    byId("explanation"),
    refusals.length > 0 && [
      element("h3", {}, "Refused lately"),
      refusalTable(refusals.slice(0, MOST_REFUSALS)),
      element("h3", {}, "Now, by what was given"),
    ],
    element(
      "div",
      { class: "finding " + (outcome.refused ? "warning" : "fine") },
      element("p", {}, outcome.sentence),
      buttons(targets.map(clientButtons)),
    ),
    element("p", { class: "muted" }, facts.filter(Boolean).join(" · ")),
    overrides.length > 0 && [element("h3", {}, "Overrides"), overrideTable(overrides)],
    element("h3", {}, "Policies"),
    element(
      "div",
      { id: "findings" },
      policies.length
        ? findingTable(policies, fields, outcome.policies)
        : element("p", { class: "muted" }, "None is attached."),
    ),
    routes &&
      outcome.refused && [element("h3", {}, "On each route"), element("div", { id: "routes" }, routeTable(routes))],
    assumptions.length > 0 && [
      element("h3", {}, "Assumed"),
      element(
        "ul",
        {},
        assumptions.map((text) => element("li", {}, text)),
      ),
    ],
  );
}

/** A login that is refused by its address has no consumer yet. */
async function refusalsOf({ consumer, address }) {
  const own = consumer ? (await read("/reports/refusals", { consumer })).refusals : [];
  const { refusals } = await read("/reports/refusals", { address });
  return [...own, ...refusals.filter((refusal) => !consumer || !refusal.consumer)].sort(
    (one, other) => new Date(other.time) - new Date(one.time),
  );
}

async function ask(fields) {
  asked = fields;
  try {
    const explanation = await post("/reports/explain", fields);
    const refusals = await refusalsOf(explanation);
    if (asked === fields) showExplanation(explanation, refusals, fields);
  } catch (failure) {
    if (asked === fields) render(byId("explanation"), element("p", { class: "red" }, failure.message));
  }
}

export function lookUp(client) {
  const form = byId("look-up");
  const [[name, value]] = Object.entries(clientField(client));
  form.reset();
  form.elements[name].value = value;
  form.elements[name].focus({ preventScroll: true });
  form.closest("section").scrollIntoView();
  form.requestSubmit();
}

export function startLookUp() {
  const form = byId("look-up");
  form.onsubmit = (event) => {
    event.preventDefault();
    ask(Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim())));
  };
  byId("to-look-up").onclick = (event) => {
    event.preventDefault();
    form.elements.address.focus();
  };
  actionEvents.addEventListener("done", () => asked && ask(asked));
}
