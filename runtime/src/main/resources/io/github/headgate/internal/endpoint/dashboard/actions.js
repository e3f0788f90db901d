// The buttons with which an operator acts. Each is absent unless the page may write.
import { read } from "./api.js";
import { openAction } from "./dialog.js";
import { button, byId, element, link, render } from "./dom.js";

let writable = false;

const REASON = { name: "reason", label: "Reason", placeholder: "for whoever finds this later" };
const duration = (value) => ({ name: "duration", label: "For how long", value, placeholder: "such as 10m, 2h or 7d" });

/** Another site could lay its own page over a frame, and so have the operator click. */
export async function learnAccess() {
  const access = await read("/reports/access");
  writable = access.writable && window === window.top;
  byId("read-only").hidden = writable;
  render(
    byId("read-only"),
    access.writable
      ? [
          "In a frame this page only reads. ",
          element("a", { href: location.pathname, target: "_blank" }, "Open it by itself"),
          " to act.",
        ]
      : [
          "This page only reads. To ban, boost, pin or reset from here, put the endpoint behind security and set ",
          element("code", {}, "management.endpoint.headgate.access: unrestricted"),
          ".",
        ],
  );
}

/** The field that names a client, which is an address or a range if it looks like one. */
export const clientField = (name) =>
  /^\s*([\d.]+\.[\d.]+|[\da-f]*:[\da-f]*:[\da-f:.]*)(\/\d+)?\s*$/i.test(name) ? { address: name } : { consumer: name };

const pathOf = (kind, policy) => (policy ? `/${encodeURIComponent(policy)}/${kind}` : "/overrides/" + kind);

const ending = (kind, policy, { address, consumer }) => ({
  title: `End the ${kind.replace("-", " ")} of ${policy ?? address ?? consumer}`,
  path: pathOf(kind, policy),
  fields: () => ({ address, consumer, duration: "0s" }),
});

const restoring = ({ kind, policy, address, consumer, factor, reason, seconds, fleet }) => ({
  title: "Bring it back",
  path: pathOf(kind, policy),
  fields: () => ({ address, consumer, factor, reason, duration: seconds + "s", fleet: policy ? fleet : undefined }),
});

function clientAction(kind, label, target) {
  const inputs = [
    !target && { name: "client", label: "Address, range or consumer", placeholder: "192.0.2.7, 192.0.2.0/24 or acme" },
    kind === "boost" && { name: "factor", label: "Multiply its limits by", value: "2" },
    duration("1h"),
    REASON,
  ];
  return {
    title: label,
    path: pathOf(kind),
    inputs: inputs.filter(Boolean),
    fields: ({ client, ...rest }) => ({ ...(target ?? clientField(client)), ...rest }),
    undo: (body, { replaced }) => (replaced ? restoring(replaced) : ending(kind, null, body)),
  };
}

/** With no `target`, the operator types one. */
export const clientButtons = (target) =>
  writable &&
  [
    ["ban", "Ban"],
    ["boost", "Boost"],
  ].map(([kind, verb]) => {
    const label = `${verb} ${target ? (target.address ?? target.consumer) : "a client"}`;
    return button(label, () => openAction(clientAction(kind, label, target)));
  });

export function policyButtons(policy, hasFleet) {
  const action = (kind, title, ...own) => ({
    title,
    path: pathOf(kind, policy),
    inputs: [
      ...own,
      duration("15m"),
      REASON,
      ...(hasFleet ? [{ name: "fleet", label: "On every instance", value: true }] : []),
    ],
    fields: (typed) => typed,
    undo: (body, { replaced }) => (replaced ? restoring(replaced) : ending(kind, policy, {})),
  });
  const factor = { name: "factor", label: "Factor, by which its rate limits are multiplied", value: "0.5" };
  return (
    writable && [
      button("Pin the factor", () => openAction(action("pin", "Pin the factor of " + policy, factor))),
      button("Switch to a dry run", () => openAction(action("dry-run", `Switch ${policy} to a dry run`))),
    ]
  );
}

export function endButton(override) {
  const end = ending(override.kind, override.policy, override);
  const undo = () => restoring(override);
  return writable && link("End", () => openAction({ ...end, undo }), { "aria-label": end.title });
}

/** `fields` names the key, or describes its client. */
export function resetButton(policy, fields) {
  const path = pathOf("reset", policy);
  const undo = (body, answer) => ({ title: "Undo the reset", path, fields: () => ({ undo: answer.undo }) });
  return (
    writable && link("Reset", () => openAction({ title: "Reset under " + policy, path, fields: () => fields, undo }))
  );
}

/** With no `target`, the operator types a consumer and a quota. The id keeps a Confirm that is repeated from counting twice. */
export function creditButton(target, unit) {
  const path = pathOf("credit");
  const inputs = [
    ...(target
      ? []
      : [
          { name: "consumer", label: "Consumer or group" },
          { name: "quota", label: "Quota" },
        ]),
    { name: "amount", label: unit ? `Amount, in ${unit}` : "Amount", placeholder: "a negative one takes back" },
    REASON,
  ];
  const undo = ({ amount, reason, id, ...rest }) => ({
    title: "Take the credit back",
    path,
    fields: () => ({ ...rest, amount: -amount, reason: "undo: " + reason, id: id + "-undo" }),
  });
  const open = () => {
    const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
    const title = target ? `Credit ${target.key} in ${target.quota}` : "Give a credit";
    openAction({ title, path, inputs, fields: (typed) => ({ ...target, ...typed, id }), undo });
  };
  return writable && (target ? link("Credit", open) : button("Give a credit", open));
}
