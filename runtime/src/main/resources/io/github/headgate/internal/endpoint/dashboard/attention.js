// What needs attention now, in the gateway's own sentences.
import { buttons, byId, element, link } from "./dom.js";
import { lookUp } from "./lookup.js";
import { choosePolicy } from "./policies.js";
import { showList } from "./table.js";

const ALL_CLEAR = {
  severity: "FINE",
  sentence: "All clear: nothing has been refused or kept waiting in the last 10 seconds.",
};

function reveal(policy) {
  choosePolicy(policy);
  byId("chosen").focus({ preventScroll: true });
  byId("policy").scrollIntoView();
}

// Its figures change from second to second, and the rest of a sentence tells it from the others.
const finding = ({ severity, policy, sentence, client }) =>
  element(
    "div",
    { class: "finding " + severity.toLowerCase(), key: policy + sentence.replace(/(under )?\d.*/s, "") },
    element("p", {}, sentence),
    buttons(
      policy && link("Show policy", () => reveal(policy), { "aria-label": "Show policy " + policy }),
      client && link("Look up client", () => lookUp(client), { "aria-label": "Look up " + client }),
    ),
  );

export function showAttention({ attention, attentionCount }) {
  const items = attention.length ? attention : [ALL_CLEAR];
  showList(byId("attention"), { items, total: attentionCount, first: 5, draw: (shown) => shown.map(finding) });
}
