// The page's state, and what each button and key does.

import { call } from "./api.js";
import { askForType, offerToSave, showHelp } from "./dialogs.js";
import { byId, counted, element, keyOf } from "./dom.js";
import { Draft } from "./draft.js";
import { Editor } from "./editor.js";
import { TextList } from "./lists.js";
import { drawQuality } from "./quality.js";

const POLL = 2000; // Milliseconds.
const HINTS = {
  spans: "Select words with the mouse or the arrow keys, and press a type's number. A dashed outline means doubt.",
  class: "Press a class's number to change it. A dashed outline means doubt.",
  classes: "Press a class's number to add or remove it. A dashed outline means doubt.",
};

let status = null;
let isReviewing = false;
let isBusy = false;
let moves = 0; // How often the page has asked for a text.
const setAside = new Map(); // Corrections of texts that were left without an answer, by key.

const editor = new Editor({ onChange: drawActions, onNewType: addType });
const listOptions = { onOpen: open, onError: complain, status: () => status };
const lists = { answers: new TextList("answers", listOptions), search: new TextList("search", listOptions) };

// Moving on. The page stays as it is until the server has answered, which it does once an answer is on disk.

async function move(name, fields = {}) {
  if (isBusy) return false;
  isBusy = true;
  moves += 1;
  document.body.classList.add("busy");
  try {
    const reply = await call(name, { review: isReviewing, ...fields });
    const left = editor.draft;
    if (left?.isUnsaved && name !== "answer" && name !== "skip") setAside.set(left.question.key, left);
    else if (left) setAside.delete(left.question.key);
    complain(null);
    show(reply);
    return true;
  } catch (error) {
    if (error.isConflict) {
      editor.draft.question.version = error.version;
      error.message += " Accept again to replace that answer with yours, or skip to keep it.";
    }
    complain(error);
    return false;
  } finally {
    isBusy = false;
    document.body.classList.remove("busy");
  }
}

function accept() {
  if (!editor.draft || editor.readOn()) return;
  const { question, spans } = editor.draft;
  const marked = spans.map(({ start, end, type }) => [start, end, type]);
  move("answer", { key: question.key, spans: marked, types: question.types, version: question.version });
}

function skip() {
  if (!editor.draft) return;
  if (editor.draft.question.reason === "review") isReviewing = false; // The same text would come again.
  move("skip", { key: editor.draft.question.key });
}

function undo() {
  if (editor.draft?.undo()) editor.draw();
  else if (status.can_undo) move("undo");
}

function open(key) {
  return move("open", { key });
}

// The same text, as the model sees it now.
function reopen() {
  return editor.draft ? open(editor.draft.question.key) : move("next");
}

function addType() {
  askForType(status.kind, reopen);
}

function removeType(name) {
  call("remove_type", { name }).then(reopen, complain);
}

function toggleReview() {
  if (!status.unreviewed || isBusy) return;
  isReviewing = !isReviewing;
  move("next");
}

function save() {
  offerToSave(status, reopen);
}

// Drawing.

function show({ question, status: latest }) {
  let draft = null;
  if (question) {
    draft = new Draft(question, latest.kind);
    const earlier = setAside.get(question.key);
    if (earlier && (question.reason !== "undone" || earlier.question.reason === "undone")) {
      draft.carryOver(earlier);
      question.version = earlier.question.version; // The corrections began with that answer.
    }
  }
  isReviewing &&= latest.unreviewed > 0;
  status = latest;
  document.body.dataset.kind = status.kind;
  byId("card").hidden = !draft;
  byId("finished").hidden = Boolean(draft);
  editor.show(draft);
  drawStatus();
  byId("text").focus({ preventScroll: true });
}

function drawStatus() {
  const { answered, skipped, pool, unreviewed, file } = status;
  byId("progress").replaceChildren(
    element("b", { id: "answered" }, answered.toLocaleString("en")),
    ` of ${counted(pool, "text")}${skipped ? `, ${skipped} skipped` : ""}`,
    element("span", { className: "file", title: "Every answer is written to this file at once." }, file),
  );
  byId("review").hidden = !unreviewed;
  const review = isReviewing ? `Stop reviewing (${unreviewed} left)` : `Review ${counted(unreviewed, "earlier answer")}`;
  byId("review").replaceChildren(review, element("kbd", {}, "R"));
  if (status.failure) complain(new Error(`The model cannot learn: ${status.failure}. Answers are still stored.`));
  drawQuality(status, { onRemove: removeType });
  drawActions();
  for (const list of Object.values(lists)) list.refresh();
}

function drawActions(hint) {
  byId("undo").disabled = !(editor.draft?.isChanged || status.can_undo);
  byId("undo-last").hidden = !status.can_undo;
  byId("hint").textContent = editor.draft ? (hint ?? HINTS[status.kind]) : "";
  byId("hint").classList.toggle("urgent", Boolean(hint));
}

function complain(error) {
  Object.assign(byId("problem"), { hidden: !error, textContent: error?.message ?? "" });
}

function showPanel(name) {
  for (const tab of document.querySelectorAll("[role=tab]")) {
    tab.setAttribute("aria-selected", tab.dataset.panel === name);
    byId(tab.dataset.panel).hidden = tab.dataset.panel !== name;
  }
  lists[name]?.refresh();
  lists[name]?.input.select();
  (lists[name]?.input ?? byId("text")).focus();
}

// Another tab or command may have answered, or the command may have stopped.
async function poll() {
  const before = moves;
  if (status && !document.hidden && !isBusy) {
    try {
      const { status: latest } = await call("status");
      if (moves === before && JSON.stringify(latest) !== JSON.stringify(status)) {
        status = latest;
        drawStatus();
      }
    } catch (error) {
      complain(error);
    }
  }
  setTimeout(poll, POLL);
}

// Keys and buttons.

const KEYS = {
  enter: accept,
  s: skip,
  z: undo,
  n: addType,
  r: toggleReview,
  m: () => showPanel("model"),
  a: () => showPanel("answers"),
  "/": () => showPanel("search"),
  "?": showHelp,
};
const KEYS_WITH_CONTROL = { s: save, z: undo };

function onKey(event) {
  if (!status || event.defaultPrevented || event.altKey || document.querySelector("dialog[open]")) return;
  const key = keyOf(event);
  const isTyping = event.target.matches("input, select");
  if (key === "escape") {
    event.preventDefault(); // It would empty a search field.
    byId("text").focus();
  }
  if (isTyping || (key === "enter" && event.target.matches("button"))) return;

  const hasControl = event.ctrlKey || event.metaKey;
  const action = (hasControl ? KEYS_WITH_CONTROL : KEYS)[key];
  if (action) {
    event.preventDefault();
    if (!event.repeat) action(); // A key that is held down must not accept texts that nobody has read.
  } else if (!hasControl && !isBusy && editor.draft && editor.onKey(event)) {
    event.preventDefault();
  }
}

const BUTTONS = {
  accept,
  skip,
  undo,
  "undo-last": undo,
  review: toggleReview,
  "show-save": save,
  "show-help": showHelp,
};
for (const [id, action] of Object.entries(BUTTONS)) {
  byId(id).addEventListener("click", () => status && action());
}
// A double click would also accept the next text. And a clicked button must leave Enter to the text.
const isRepeated = (event) => event.detail > 1 && event.target.closest("#accept, #skip");
byId("actions").addEventListener("click", (event) => isRepeated(event) && event.stopPropagation(), true);
byId("actions").addEventListener("mousedown", (event) => event.preventDefault());
for (const tab of document.querySelectorAll("[role=tab]")) {
  tab.addEventListener("click", () => status && showPanel(tab.dataset.panel));
}
document.addEventListener("keydown", onKey);
addEventListener("beforeunload", (event) => editor.draft?.isUnsaved && event.preventDefault());

showPanel("model");
await move("next");
poll();
