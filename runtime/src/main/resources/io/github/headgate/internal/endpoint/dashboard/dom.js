// Builds elements, and updates the page in place. Every value from the gateway becomes a text node, never markup.

export const byId = (id) => document.getElementById(id);

/** `on` is a click handler, and `key` tells a row from its siblings. The other properties become attributes. */
export function element(tag, { on, key, ...attributes } = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries({ ...attributes, "data-key": key })) {
    if (value != null && value !== "") made.setAttribute(name, value);
  }
  made.onclick = on;
  made.append(...present(children));
  return made;
}

export const button = (label, on, attributes = {}) =>
  element("button", { type: "button", key: label, on, ...attributes }, label);

export const link = (label, on, attributes = {}) => button(label, on, { class: "link", ...attributes });

export const buttons = (...all) => element("div", { class: "buttons" }, all);

const present = (children) =>
  children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");

/** Makes these the container's children, touching only what differs, so that a selection and the focus stay. */
export function render(container, ...children) {
  const selection = getSelection();
  const selected = (node) => !selection.isCollapsed && selection.containsNode(node, true);
  const wanted = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  update(container, wanted, selected);
}

const identity = (node) => node.nodeName + " " + (node.dataset?.key ?? "");

function update(parent, wanted, selected) {
  const spare = [...parent.childNodes];
  const nodes = wanted.map((fresh) => {
    const index = spare.findIndex((node) => identity(node) === identity(fresh));
    return index < 0 ? fresh : copy(fresh, spare.splice(index, 1)[0], selected);
  });
  spare.filter((node) => !selected(node)).forEach((node) => node.remove());
  // Moving a node would drop its selection and its focus, so the others move around it.
  const inUse = (node) => node.isConnected && (selected(node) || node.contains(document.activeElement));
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next || inUse(node)) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function copy(fresh, node, selected) {
  if (node instanceof Text) {
    if (node.data !== fresh.data && !selected(node)) node.data = fresh.data;
    return node;
  }
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (!fresh.hasAttribute(name)) node.removeAttribute(name);
    else if (node.getAttribute(name) !== fresh.getAttribute(name)) node.setAttribute(name, fresh.getAttribute(name));
  }
  node.onclick = fresh.onclick;
  update(node, [...fresh.childNodes], selected);
  return node;
}
