// The instances that share Redis, and their totals.
import { byId, element } from "./dom.js";
import { exact, rounded } from "./format.js";
import { Styled, figure, showList, table } from "./table.js";

function verdictOn({ instances: all, sameConfiguration, unreported }) {
  const instances = all.filter((instance) => instance.sameApplication);
  const configurations = new Set(instances.map((instance) => instance.configuration)).size;
  const verdict = sameConfiguration
    ? `${instances.length === 1 ? "One instance" : `All ${instances.length} instances run the same configuration`}.`
    : `The ${instances.length} instances run ${configurations} different configurations.`;
  return element(
    "p",
    { class: sameConfiguration ? "muted" : "amber" },
    verdict,
    all.length > instances.length && ` Other applications have ${all.length - instances.length} more.`,
    unreported > 0 && ` Another ${unreported} sent no figures, and may run an older release.`,
  );
}

export function showFleet({ fleet, gateway }) {
  byId("fleet").closest("section").hidden = !fleet;
  if (!fleet) return;
  const own = fleet.instances.find((instance) => instance.self)?.configuration;
  const rate = (outcome, colour) => (instance) => figure(rounded(instance.perSecond[outcome] ?? 0), colour);
  const columns = [
    [
      "Instance",
      "",
      ({ name, self }) => (name ? name + (self ? " (this one)" : "") : element("strong", {}, "The whole fleet")),
    ],
    [
      "Configuration",
      "key whole",
      ({ configuration, sameApplication }) =>
        new Styled(configuration, sameApplication && configuration !== own ? "amber" : ""),
    ],
    ["Allowed/s", "n", rate("allowed")],
    ["Limited/s", "n", rate("limited", "amber")],
    ["Shed/s", "n", rate("shed", "red")],
    ["Banned/s", "n", rate("banned", "amber")],
    ["Requests since start", "n", ({ total }) => exact(Object.values(total).reduce((sum, count) => sum + count, 0))],
  ];
  const draw = (shown) => [
    verdictOn(fleet),
    table(columns, [{ ...fleet, configuration: "" }, ...shown], ({ name }) => name ?? "all"),
  ];
  showList(byId("fleet"), {
    items: fleet.instances,
    draw,
    empty: gateway.redis?.up ? "No instance has reported yet." : "Not known while Redis is unreachable.",
  });
}
