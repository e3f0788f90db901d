// Asks the gateway once a second, and says so whenever the figures are not live.
import { learnAccess } from "./actions.js";
import { read } from "./api.js";
import { showAttention } from "./attention.js";
import { showChanges } from "./changes.js";
import { startCharts } from "./charts.js";
import { showChosen } from "./chosen.js";
import { CUSTOMERS_VIEW, refreshCustomers, startCustomers } from "./customers.js";
import { actionEvents } from "./dialog.js";
import { showFleet } from "./fleet.js";
import { byId, render } from "./dom.js";
import { exact, timeOfDay } from "./format.js";
import { lookUp, startLookUp } from "./lookup.js";
import { showOverrides } from "./overrides.js";
import { showPolicies } from "./policies.js";
import { showRefusals } from "./refusals.js";

let paused = false;
let failure = null;
let updatedAt = null;
let shownPolicy = "";
let turn = 0;

function showFreshness() {
  const cause = failure ?? (paused ? "Paused." : "");
  render(byId("alert"), cause && cause + (updatedAt ? ` These figures are from ${timeOfDay(updatedAt)}.` : ""));
  byId("alert").hidden = !cause;
  byId("alert").className = failure ? "" : "paused";
  document.body.classList.toggle("stale", Boolean(failure));
}

function showSummary({ gateway: { generation, liveKeys, redis, directory, banned } }) {
  const parts = [
    "generation " + generation,
    exact(liveKeys) + (liveKeys === 1 ? " live key" : " live keys"),
    redis?.up && `Redis up, ${redis.instances} in the fleet`,
    directory && exact(directory.consumers) + " consumers looked up",
    banned > 0 && exact(banned) + (banned === 1 ? " request" : " requests") + " banned",
    "updated " + timeOfDay(updatedAt),
  ];
  render(byId("summary"), parts.filter(Boolean).join(" · "));
}

/** Until the operator chooses, the page stays with a policy for as long as that is among the most troubled. */
function policyToShowNext({ policies, chosen }) {
  const shown = policies.find((row) => row.name === chosen?.name);
  const worst = policies[0];
  return worst?.severity && worst.severity !== shown?.severity ? worst.name : (chosen?.name ?? "");
}

/** True for the view of customers. */
function showView() {
  const customers = location.hash === CUSTOMERS_VIEW;
  byId("traffic-view").hidden = byId("to-look-up").hidden = customers;
  byId("customers-view").hidden = !customers;
  byId("to-traffic").setAttribute("aria-current", !customers);
  byId("to-customers").setAttribute("aria-current", customers);
  return customers;
}

async function refresh() {
  const mine = ++turn;
  const customers = showView();
  try {
    if (failure || !updatedAt) await learnAccess();
    const report = await read("/reports/dashboard", {
      policy: (!customers && location.hash.slice(1)) || shownPolicy,
      filter: byId("filter").value,
      overrideFilter: byId("override-filter").value,
    });
    if (mine !== turn) return;
    failure = null;
    updatedAt = Date.now();
    shownPolicy = policyToShowNext(report);
    showSummary(report);
    if (customers) {
      refreshCustomers();
    } else {
      [showAttention, showPolicies, showChosen, showOverrides, showFleet, showChanges].forEach((show) => show(report));
      await showRefusals(lookUp);
    }
  } catch (error) {
    failure = error.message;
  }
  showFreshness();
}

async function poll() {
  if (!paused && !document.hidden) await refresh();
  setTimeout(poll, 1000);
}

byId("pause").onclick = () => {
  paused = !paused;
  byId("pause").setAttribute("aria-pressed", paused);
  byId("pause").textContent = paused ? "Resume" : "Pause";
  showFreshness();
};
byId("filter").oninput = refresh;
byId("override-filter").oninput = refresh;
byId("refusal-filter").oninput = refresh;
addEventListener("hashchange", refresh);
actionEvents.addEventListener("done", refresh);
startCharts();
startLookUp();
startCustomers();
poll();
