// The state of the chosen policy.
import { policyButtons } from "./actions.js";
import { showAffected } from "./affected.js";
import { showCharts } from "./charts.js";
import { byId, element, render } from "./dom.js";
import { exact, percent, timeSpan } from "./format.js";

const MOST_SERVICES = 5;

const trialLine = ({ trial, dryRunSeconds }) =>
  trial &&
  `Dry run: enforcing would refuse ${percent(trial.share)}, or ${exact(trial.wouldReject)} of ${exact(trial.requests)} requests` +
    ` in the ${timeSpan(trial.seconds)} since it began or changed.` +
    (dryRunSeconds ? ` Enforced again in ${timeSpan(dryRunSeconds)}.` : "");

const factorLine = (subject, { factor, reason, backoffSeconds }) =>
  `${subject} ${Number(factor.toPrecision(2))}: ${reason}` +
  (backoffSeconds ? `, with ${timeSpan(backoffSeconds)} left.` : ".");

function factorLines(state) {
  if (state.pinnedSeconds)
    return [`Factor ${state.factor}: pinned by an operator for another ${timeSpan(state.pinnedSeconds)}.`];
  if (!state.services) return [state.reason && factorLine("Factor", state)];
  const lowered = Object.entries(state.services).filter(([, service]) => service.factor < 1);
  lowered.sort(([, one], [, other]) => one.factor - other.factor);
  const well = Object.keys(state.services).length - lowered.length;
  return [
    ...firstFew(lowered, ([name, service]) => factorLine(name + " has factor", service)),
    well > 0 && `${well} of ${well + lowered.length} services have their full rate limits.`,
  ];
}

function limiterLines({ concurrency }) {
  const limiters = Object.entries(concurrency).sort(
    ([, one], [, other]) =>
      other.shedding - one.shedding || other.limiting - one.limiting || other.inFlight - one.inFlight,
  );
  return firstFew(
    limiters,
    ([service, { limiting, limit, reason, waiting, maxWaitMs }]) =>
      `${service} has ${limiting ? "a limit of " + exact(limit) : "no limit"} in flight: ${reason}` +
      (waiting ? `, with ${exact(waiting)} waiting for up to ${timeSpan(maxWaitMs / 1000)}.` : "."),
  );
}

const CAUSES_OF_REFUSAL = {
  over_rate: "over a rate limit",
  over_quota: "over a quota",
  over_in_flight: "over an in-flight limit",
  shed: "shed",
  no_consumer: "with no consumer",
  unknown_consumer: "with an unknown consumer",
  never_fits: "with a prompt over the whole budget",
  no_price: "for a model with no price",
};

function refusalLine({ refusedFor }) {
  const causes = Object.entries(refusedFor ?? {}).sort(([, one], [, other]) => other - one);
  const words = causes.map(
    ([cause, count]) => `${exact(count)} ${CAUSES_OF_REFUSAL[cause] ?? "for " + cause.replaceAll("_", " ")}`,
  );
  return words.length > 0 && `Refused since start-up: ${words.join(", ")}.`;
}

const firstFew = (items, line) => [
  ...items.slice(0, MOST_SERVICES).map(line),
  items.length > MOST_SERVICES && `And ${items.length - MOST_SERVICES} more services.`,
];

export function showChosen({ chosen, fleet }) {
  byId("policy").hidden = !chosen;
  if (!chosen) return;
  const { name, state } = chosen;
  const lines = [
    trialLine(state),
    ...factorLines(state),
    ...limiterLines(state),
    refusalLine(state),
    state.waiting > 0 && `Waiting for a turn or a place: ${exact(state.waiting)}.`,
    state.estimatedCharges > 0 &&
      `Charged an estimate, because the response gave no usage: ${exact(state.estimatedCharges)}.`,
    state.untracked > 0 && `Limited by address, because a rule was full of keys: ${exact(state.untracked)}.`,
  ];
  render(byId("chosen"), name);
  render(byId("policy-actions"), policyButtons(name, Boolean(fleet)));
  render(
    byId("state"),
    lines.filter(Boolean).map((line) => element("li", {}, line)),
  );
  showCharts(chosen);
  showAffected(chosen);
}
