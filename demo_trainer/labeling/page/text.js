// Drawing a draft's text, and finding the characters under the mouse.

import { byId, coloured, element, percent } from "./dom.js";

const SURE = 0.7; // A suggestion that scores less looks doubtful.

export const isDoubtful = (span) => span.score !== null && span.score < SURE;

const text = byId("text");
let runs = []; // The text's nodes in order, each with its range.

export function drawText(draft) {
  const selection = draft.selection;
  runs = [];

  function plain(start, end) {
    const inner = selection ? [selection.start, selection.end].filter((at) => start < at && at < end) : [];
    return [start, ...inner].flatMap((from, at) => {
      const range = { start: from, end: inner[at] ?? end };
      if (range.start === range.end) return [];
      const node = document.createTextNode(draft.slice(range));
      runs.push({ ...range, node });
      const isSelected = selection && selection.start <= range.start && range.end <= selection.end;
      return [isSelected ? element("span", { className: "selected" }, node) : node];
    });
  }

  const parts = [];
  let end = 0;
  for (const span of draft.kind === "spans" ? draft.spans : []) {
    parts.push(...plain(end, span.start));
    const mark = element("mark", { className: isDoubtful(span) ? "doubtful" : "" }, ...plain(span.start, span.end));
    // The style sheet draws the name, so it is no part of the text and of what is selected in it.
    Object.assign(mark.dataset, { type: span.type, start: span.start });
    mark.title = span.score === null ? span.type : `${span.type}: the model is ${percent(span.score)}% sure`;
    mark.classList.toggle("chosen", selection?.start === span.start && selection?.end === span.end);
    parts.push(coloured(mark, draft.question.types.indexOf(span.type)));
    end = span.end;
  }
  text.replaceChildren(...parts, ...plain(end, draft.characters.length));
  text.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
}

// The characters that the mouse has dragged over, or null.
export function draggedRange() {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.rangeCount) return null;
  const dragged = selection.getRangeAt(0);
  if (!dragged.intersectsNode(text)) return null;
  return {
    start: offsetOf(dragged.startContainer, dragged.startOffset),
    end: offsetOf(dragged.endContainer, dragged.endOffset),
  };
}

// A place before the text is its start, and one after it is its end.
function offsetOf(node, offset) {
  const before = new Range();
  before.setStart(text, 0);
  before.setEnd(node, offset);
  const length = runs.at(-1).end;
  return Math.min(length, Array.from(before.toString()).length);
}

function boxesOf(piece) {
  const range = new Range();
  const place = (run, at) => [run.node, Array.from(run.node.data).slice(0, at - run.start).join("").length];
  range.setStart(...place(runs.find((run) => piece.start < run.end), piece.start));
  range.setEnd(...place(runs.find((run) => piece.end <= run.end), piece.end));
  return Array.from(range.getClientRects());
}

export function pieceAt(pieces, x, y) {
  const holds = (box) => box.left <= x && x <= box.right && box.top - 4 <= y && y <= box.bottom + 4;
  return pieces.find((piece) => boxesOf(piece).some(holds));
}

// The nearest piece in the next line, or for a negative `step` in the one before.
export function pieceInNextLine(pieces, from, step) {
  const [own] = boxesOf(from);
  if (!own) return undefined;
  const distance = (box) => 1000 * Math.round(Math.abs(box.top - own.top) / own.height) + Math.abs(box.left - own.left);
  const placed = pieces.map((piece) => ({ piece, box: boxesOf(piece)[0] }));
  const beyond = placed.filter(({ box }) => box && step * (box.top - own.top) > own.height / 2);
  return beyond.sort((a, b) => distance(a.box) - distance(b.box))[0]?.piece;
}

export const isRightToLeft = () => getComputedStyle(text).direction === "rtl";

// Below the selection's last line, and within the paper.
export function placeMenu(menu) {
  const paper = menu.parentElement;
  const frame = paper.getBoundingClientRect();
  const box = Array.from(Array.from(text.querySelectorAll(".selected")).at(-1).getClientRects()).at(-1);
  const left = Math.min(box.left - frame.left - 8, paper.clientWidth - menu.offsetWidth - 12);
  menu.style.left = `${Math.max(12, left)}px`;
  menu.style.top = `${box.bottom - frame.top + 10}px`;
}
