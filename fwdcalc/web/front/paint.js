// Changes an element to match new HTML. What is the same stays, so the keyboard keeps its place.
function match(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.id !== fresh.id) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) return (old.nodeValue = fresh.nodeValue);
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  matchChildren(old, fresh);
}

function matchChildren(old, fresh) {
  const [olds, freshes] = [[...old.childNodes], [...fresh.childNodes]];
  freshes.forEach((node, index) => (olds[index] ? match(olds[index], node) : old.append(node)));
  for (const node of olds.slice(freshes.length)) node.remove();
}

export function paint(element, html) {
  const fresh = document.createElement("template");
  fresh.innerHTML = html;
  matchChildren(element, fresh.content);
}

// What a control holds is apart from its HTML. Setting it when it is the same would move the caret.
export function hold(control, text) {
  if (control.value !== text) control.value = text;
}
