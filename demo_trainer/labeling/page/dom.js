// Building elements. Users' text only ever becomes a text node or an attribute's value, never markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

export function drawing(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Far enough apart to tell the first ten types from each other.
const HUES = [255, 70, 155, 350, 205, 305, 110, 30, 180, 280];

export function coloured(node, index) {
  const round = Math.floor(index / HUES.length);
  node.style.setProperty("--hue", HUES[index % HUES.length] + 13 * round);
  return node;
}

export const percent = (share) => Math.round(100 * share);

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

// In lower case. On a keyboard with other letters than Latin ones, a letter goes by its place.
export function keyOf({ key = "", code }) {
  return (/^[^ -~]$/.test(key) && code.startsWith("Key") ? code.slice(3) : key).toLowerCase();
}
