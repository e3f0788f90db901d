// Asks for an action's fields, says whom it will affect, carries it out, and offers to undo it.
import { post } from "./api.js";
import { button, byId, element, render } from "./dom.js";

/** Fires "done" after each action. */
export const actionEvents = new EventTarget();

function input({ name, label, value, placeholder }) {
  if (typeof value === "boolean") {
    return element(
      "label",
      { class: "tick" },
      element("input", { name, type: "checkbox", checked: value ? "checked" : null }),
      label,
    );
  }
  return element(
    "label",
    {},
    label,
    element("input", { name, value, placeholder, required: "required", autocapitalize: "off" }),
  );
}

const typedValues = () =>
  Object.fromEntries(
    [...byId("action-fields").querySelectorAll("input")].map((box) => [
      box.name,
      box.type === "checkbox" ? box.checked : box.value,
    ]),
  );

function showStep(affects, label, colour = "") {
  render(byId("affects"), affects);
  byId("affects").className = colour;
  byId("go").textContent = label;
}

/**
 * `fields(typed)` gives the request's body, and `undo(body, answer)` the action that takes it back.
 * Nothing is done until the operator has seen the gateway's preview of these very fields.
 */
export function openAction({ title, path, inputs = [], fields, undo }) {
  const dialog = byId("action");
  let reviewed = null;
  let busy = false;
  const step = async () => {
    const body = fields(typedValues());
    const confirmed = JSON.stringify(body) === reviewed;
    byId("cancel").disabled = confirmed;
    if (confirmed) showStep("This has been sent, and can no longer be cancelled.", "Wait");
    const answer = await post(path, confirmed ? body : { ...body, preview: true });
    if (answer.affects) {
      reviewed = JSON.stringify(body);
      showStep([answer.affects, answer.warning && element("span", { class: "red" }, " " + answer.warning)], "Confirm");
    } else {
      dialog.close();
      showResult(answer, answer.changed && undo?.(body, answer));
    }
  };
  const submit = async () => {
    if (busy) return;
    busy = true;
    await step().catch((failure) => {
      reviewed = null;
      showStep(failure.message, "Review", "red");
      // A browser lets a second Escape close any dialog.
      if (!dialog.open && byId("cancel").disabled)
        showResult({ done: title + " has failed", warning: failure.message });
    });
    byId("cancel").disabled = false;
    busy = false;
  };
  byId("action-title").textContent = title;
  byId("action-fields").replaceChildren(...inputs.map(input));
  byId("cancel").onclick = () => dialog.close();
  dialog.oncancel = (event) => byId("cancel").disabled && event.preventDefault();
  dialog.oninput = () => {
    reviewed = null;
    showStep("", "Review");
  };
  dialog.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  showStep("", "Review");
  dialog.showModal();
  if (inputs.length === 0) submit();
}

function showResult({ done, warning }, undo) {
  const bar = byId("result");
  render(
    bar,
    element("p", {}, done + ". ", warning && element("span", { class: "amber" }, warning)),
    undo && button("Undo", () => openAction(undo)),
    button("Close", () => bar.replaceChildren()),
  );
  actionEvents.dispatchEvent(new Event("done"));
}
