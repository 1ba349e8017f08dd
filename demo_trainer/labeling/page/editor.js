// The card: a text, its types, and what the mouse and the keyboard do to them.

import { byId, coloured, element, keyOf, percent } from "./dom.js";
import { draggedRange, drawText, isDoubtful, isRightToLeft, pieceAt, pieceInNextLine, placeMenu } from "./text.js";

const DIGITS = "1234567890";
const REASONS = {
  doubt: ["Chosen to teach the model", "The model has the most to learn from this text."],
  random: ["Random check", "Random texts show how good the model really is."],
  review: ["Review", "You answered this before a type was added."],
  undone: ["Taken back", "This is no longer stored. Accept it to store it again."],
  opened: ["", ""],
};

const [text, menu, filter] = ["text", "menu", "filter"].map(byId);

export class Editor {
  draft = null;
  #hasMenu = false;
  #hasSeenEnd = false;
  #onChange;
  #onNewType;

  constructor({ onChange, onNewType }) {
    this.#onChange = onChange;
    this.#onNewType = onNewType;
    text.addEventListener("mousedown", (event) => this.#onMouseDown(event));
    text.addEventListener("scroll", () => this.#noteScroll());
    new ResizeObserver(() => this.#noteScroll()).observe(text);
    filter.addEventListener("input", () => this.#drawTypes());
    filter.addEventListener("keydown", (event) => this.#onFilterKey(event));
    filter.addEventListener("blur", () => this.#closeFilter());
    // A type that is clicked must not take the focus, or Enter would press it again.
    for (const group of [byId("types"), menu]) group.addEventListener("mousedown", (event) => event.preventDefault());
    byId("exact").addEventListener("click", () => this.#toggleExact());
  }

  show(draft) {
    this.draft = draft;
    if (!draft) return;
    const { id, offset, columns, reason, version } = draft.question;
    const facts = [["id", offset === null ? id : `${id}, from character ${offset.toLocaleString("en")}`], ...columns];
    const fact = ([name, value]) =>
      element("div", { title: value }, element("dt", {}, name), element("dd", { dir: "auto" }, value));
    byId("columns").replaceChildren(...facts.map(fact));
    const [textContent, title] = reason === "opened" && version ? ["Your earlier answer", ""] : REASONS[reason];
    Object.assign(byId("reason"), { textContent, title, className: reason });
    text.scrollTop = 0;
    this.#hasSeenEnd = draft.kind !== "spans"; // A text's class may be clear from its start.
    this.draw();
    this.#noteScroll();
  }

  // Accepting would store suggestions that were never on the screen. Returns whether it scrolled instead.
  readOn() {
    this.#noteScroll();
    if (this.#hasSeenEnd) return false;
    text.scrollTop += 0.8 * text.clientHeight;
    return true;
  }

  #noteScroll() {
    const below = text.scrollHeight - text.scrollTop - text.clientHeight;
    const hasMore = below > parseFloat(getComputedStyle(text).paddingBottom);
    this.#hasSeenEnd ||= !hasMore;
    text.classList.toggle("more", hasMore);
    byId("accept").firstElementChild.textContent = this.#hasSeenEnd ? "Accept" : "Read on";
    if (!menu.hidden) placeMenu(menu);
  }

  draw({ withMenu = false } = {}) {
    const draft = this.draft;
    this.#hasMenu = withMenu && Boolean(draft.selection);
    drawText(draft);
    this.#drawTypes();
    this.#drawMenu();
    byId("exact").setAttribute("aria-pressed", draft.isExact);
    const types = draft.selectedSpans.map((span) => span.type);
    byId("spoken").textContent = draft.selection ? [draft.slice(draft.selection), ...types].join(", ") : "";
    this.#onChange();
  }

  // Returns whether the key was one of the editor's.
  onKey(event) {
    const draft = this.draft;
    const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1]; // By its place: some layouts need Shift for it.
    if (digit && !/^[/?]$|^Arrow/.test(event.key)) {
      const type = draft.question.types[DIGITS.indexOf(digit)];
      if (type) this.#label(type);
      return true;
    }
    if (keyOf(event) === "t") {
      filter.hidden = false;
      filter.focus();
      return true;
    }
    if (draft.kind !== "spans") return false;

    const forward = isRightToLeft() ? -1 : 1;
    const sideways = { ArrowRight: forward, ArrowLeft: -forward }[event.key];
    const upright = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (sideways && event.shiftKey) draft.extend(sideways);
    else if (sideways) draft.move(sideways);
    else if (upright) this.#moveByLine(upright, event.shiftKey);
    else if (event.key === "Home" || event.key === "End") this.#moveToEdge(event.key === "Home" ? 1 : -1);
    else if (event.key === "Backspace" || event.key === "Delete") draft.remove();
    else if (event.key === "Escape") draft.deselect();
    else if (keyOf(event) === "e") draft.setExact(!draft.isExact);
    // After the last entity, Tab leaves the text as usual.
    else if (!(event.key === "Tab" && event.target === text && draft.jump(event.shiftKey ? -1 : 1))) return false;
    this.draw();
    return true;
  }

  #moveByLine(step, extending) {
    const draft = this.draft;
    if (!draft.focus) return draft.move(step);
    const piece = pieceInNextLine(draft.pieces(), draft.focus, step);
    if (piece && extending) draft.focus = piece;
    else if (piece) draft.selectAt(piece);
  }

  #moveToEdge(step) {
    this.draft.deselect();
    this.draft.move(step);
  }

  #toggleExact() {
    this.draft.setExact(!this.draft.isExact);
    this.draw();
  }

  #label(type) {
    if (this.draft.label(type)) this.draw();
    else this.#onChange("Select some words first, with the mouse or the arrow keys.");
  }

  // The mouse.

  #onMouseDown(event) {
    if (event.button !== 0 || this.draft.kind !== "spans") return;
    menu.hidden = true;
    document.addEventListener("mouseup", (release) => this.#onMouseUp(release), { once: true });
  }

  #onMouseUp(event) {
    const draft = this.draft;
    const isExact = draft.isExact || event.altKey;
    const dragged = draggedRange();
    const mark = event.target.closest?.("#text mark");
    const clicked = mark
      ? draft.spans.find((span) => span.start === Number(mark.dataset.start))
      : pieceAt(draft.pieces(isExact), event.clientX, event.clientY);
    const range = dragged ?? clicked;
    if (range) draft.select(range, isExact);
    else draft.deselect();
    getSelection().removeAllRanges();
    this.draw({ withMenu: true });
  }

  #drawMenu() {
    menu.hidden = !this.#hasMenu;
    if (menu.hidden) return;
    const remove = element("button", { className: "chip remove" }, "Remove", element("kbd", {}, "⌫"));
    remove.addEventListener("click", () => {
      this.draft.remove();
      this.draft.deselect();
      this.draw();
    });
    const chips = this.draft.question.types.map((type) => this.#chip(type));
    menu.replaceChildren(...chips, ...(this.draft.selectedSpans.length ? [remove] : []));
    placeMenu(menu);
  }

  // The types.

  #matching() {
    const plain = (name) => name.toLowerCase().replaceAll(/[_-]/g, " ");
    const typed = plain(filter.value.trim());
    const found = this.draft.question.types.filter((type) => plain(type).includes(typed));
    return found.sort((a, b) => plain(b).startsWith(typed) - plain(a).startsWith(typed));
  }

  #drawTypes() {
    const noun = this.draft.kind === "spans" ? "type" : "class";
    const add = element("button", { id: "add-type", className: "chip add", title: `Add a ${noun} (N)` }, `+ ${noun}`);
    add.addEventListener("click", this.#onNewType);
    byId("types").replaceChildren(...this.#matching().map((type) => this.#chip(type)), add);
    byId("types").classList.toggle("filtered", filter.value !== "");
    byId("types").querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
    filter.placeholder = `Find a ${noun} (T)`;
    filter.hidden = document.activeElement !== filter && this.draft.question.types.length <= DIGITS.length;
  }

  #chip(type) {
    const draft = this.draft;
    const index = draft.question.types.indexOf(type);
    const isClass = draft.kind !== "spans";
    const span = (isClass ? draft.spans : draft.selectedSpans).find((one) => one.type === type);
    const chip = element(
      "button",
      { className: span && isClass && isDoubtful(span) ? "chip doubtful" : "chip" },
      element("bdi", {}, type),
      isClass && element("small", {}, span && (span.score === null ? "✓" : `${percent(span.score)}%`)),
      DIGITS[index] && element("kbd", {}, DIGITS[index]),
    );
    chip.dataset.type = type;
    chip.setAttribute("aria-pressed", Boolean(span));
    chip.addEventListener("click", () => {
      this.#label(type);
      text.focus({ preventScroll: true });
    });
    return coloured(chip, index);
  }

  #onFilterKey(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    const [type] = this.#matching();
    if (type && filter.value) this.#label(type);
    event.preventDefault();
    text.focus();
  }

  #closeFilter() {
    filter.value = "";
    this.#drawTypes();
  }
}
