// Names, keys and values reach the page only through textContent, so they can never become markup.

export const element = id => document.getElementById(id);

/** Leaves text that has not changed alone, since replacing it would clear a selection in it. */
export function setText(node, text) {
  if (node.textContent !== String(text)) node.textContent = text;
}

export const show = (id, text) => setText(element(id), text);

export function button(label, onclick) {
  return Object.assign(document.createElement('button'), {textContent: label, onclick});
}

/** A table row with a cell for each label. On a phone, where tables have no head, a cell shows its label. */
export function newRow(labels) {
  const row = document.createElement('tr');
  for (const label of labels) {
    const cell = row.insertCell();
    if (label) cell.dataset.label = label;
  }
  return row;
}

export const fillRow = (row, texts) => texts.forEach((text, column) => setText(row.cells[column], text));

/**
 * Gives a parent one child for each item, in order. An item keeps its child from one call to the next, so that the
 * focus, a selection and the button under the pointer all survive a refresh.
 */
export function showList(parent, items, {idOf, create, update}) {
  const wanted = new Set(items.map(idOf));
  const kept = new Map();
  for (const child of [...parent.children]) {
    if (wanted.has(child.dataset.id)) kept.set(child.dataset.id, child);
    else child.remove();
  }
  items.forEach((item, index) => {
    const child = kept.get(idOf(item)) ?? create(item);
    child.dataset.id = idOf(item);
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
    update(child, item);
  });
}
