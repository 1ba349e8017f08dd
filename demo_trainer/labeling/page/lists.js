// The lists of the side panel: earlier answers, and what the search has found.

import { call } from "./api.js";
import { byId, coloured, counted, element } from "./dom.js";

const PAGE = 50;
const TYPING_PAUSE = 120; // Milliseconds.
const STATES = { answered: "answered", skipped: "skipped", unreviewed: "to review" };

export class TextList {
  #count = PAGE;
  #latest = 0;
  #timer;

  // `name` is both the panel's id and the server's call.
  constructor(name, { onOpen, onError, status }) {
    const panel = byId(name);
    Object.assign(this, { name, panel, onOpen, onError, status });
    this.input = panel.querySelector("input");
    this.select = panel.querySelector("select");
    this.rows = panel.querySelector(".rows");
    panel.addEventListener("input", () => {
      this.#count = PAGE;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.refresh(), TYPING_PAUSE);
    });
    panel.addEventListener("keydown", (event) => this.#onKey(event));
  }

  async refresh() {
    if (this.panel.hidden) return;
    const query = this.input.value.trim();
    const number = ++this.#latest;
    this.#drawChoices();
    if (this.name === "search" && !query) {
      return this.#draw("Find examples of a rare type, by a word or a part of one.", []);
    }
    try {
      const { total, rows } = await call(this.name, { query, name: this.select?.value, count: this.#count });
      if (number !== this.#latest) return; // A later search has overtaken this one.
      const more = element("button", { className: "quiet" }, "Show more");
      more.addEventListener("click", () => {
        this.#count += PAGE;
        this.refresh();
      });
      const found = rows.map((row) => this.#row(row));
      this.#draw(counted(total, "text"), total > rows.length ? [...found, more] : found);
    } catch (error) {
      this.onError(error);
    }
  }

  #draw(note, rows) {
    this.panel.querySelector(".note").textContent = note;
    const focused = this.rows.contains(document.activeElement) && document.activeElement.dataset.key;
    this.rows.replaceChildren(...rows);
    if (focused) rows.find((row) => row.dataset.key === focused)?.focus();
  }

  #drawChoices() {
    const names = this.status().types.map((type) => type.name);
    if (!this.select || [...this.select.options].map((one) => one.value).join() === ["", ...names].join()) return;
    this.select.replaceChildren(new Option("All", ""), ...names.map((name) => new Option(name, name)));
  }

  #row(row) {
    const { kind, types } = this.status();
    const colour = (node, type) => coloured(node, types.findIndex(({ name }) => name === type));
    const classes = kind === "spans" ? [] : row.spans.map(({ type }) => colour(element("mark", {}, type), type));
    const state = this.name === "answers" && row.state === "answered" ? "" : STATES[row.state];
    const button = element(
      "button",
      { className: `row ${row.state}` },
      element("span", { className: "snippet", dir: "auto" }, ...snippet(row, kind === "spans" ? row.spans : [], colour)),
      element("small", {}, element("bdi", {}, row.id), ...classes, state && element("em", {}, state)),
    );
    button.dataset.key = row.key;
    button.addEventListener("click", () => this.onOpen(row.key));
    return button;
  }

  async #onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter" && event.target === this.input && !event.isComposing) {
      event.preventDefault();
      clearTimeout(this.#timer);
      await this.refresh();
      this.rows.querySelector(".row")?.click();
    } else if (step && event.target !== this.select) {
      event.preventDefault();
      const stops = [this.input, ...this.rows.children];
      stops[stops.indexOf(event.target) + step]?.focus();
    }
  }
}

function snippet({ text, hit, cut }, spans, colour) {
  const characters = Array.from(text);
  const inner = [...hit, ...spans.flatMap((span) => [span.start, span.end])];
  const edges = [...new Set([0, ...inner.filter((at) => 0 < at && at < characters.length)])].sort((a, b) => a - b);
  const parts = edges.map((start, at) => {
    const words = characters.slice(start, edges[at + 1]).join("");
    const part = hit[0] <= start && start < hit[1] ? element("b", {}, words) : words;
    const span = spans.find((one) => one.start <= start && start < one.end);
    return span ? colour(element("mark", { title: span.type }, part), span.type) : part;
  });
  return [cut[0] && "…", ...parts, cut[1] && "…"];
}
