// The panel that says how good the model is.

import { byId, coloured, counted, drawing, element, percent } from "./dom.js";

export function drawQuality(status, { onRemove }) {
  const rows = status.types.map((type, index) => typeRow(type, index, onRemove));
  const head = element(
    "div",
    { className: "type-row head" },
    element("span", {}, status.kind === "spans" ? "Type" : "Class"),
    element("span", {}, "Labels"),
    element("span", { className: "wide" }, "F1"),
  );
  byId("model").replaceChildren(...summary(status), element("div", { id: "per-type" }, head, ...rows));
}

function summary({ quality, kind }) {
  const { score, texts, needs, every, history } = quality;
  const method = `One text in ${every} is chosen at random, and scored before the model learns from it.`;
  if (!score) {
    const waiting = texts < needs ? `after ${counted(needs - texts, "more random check")}` : "once a check has a label";
    return [
      element("p", { id: "trend" }, element("b", {}, "No score yet"), `It comes ${waiting}.`),
      element("p", { className: "note" }, method),
    ];
  }
  const range = `likely ${percent(score.low)} to ${percent(score.high)}`;
  const name = element("div", {}, element("b", {}, kind === "class" ? "% right" : "F1"), element("br"), range);
  return [
    element("div", { className: "score" }, element("strong", { id: "f1" }, percent(score.f1)), name, curve(history)),
    trend(quality),
    element("p", { className: "note" }, `From the last ${counted(texts, "random text")}. ${method}`),
  ];
}

function trend({ trend, score, with_half }) {
  const title = {
    helping: "More labels still help",
    flat: "More labels have stopped helping",
    unknown: "Too early to tell if more labels help",
  }[trend];
  const compared = `With half of your answers, the model scores ${percent(with_half)} on the same texts.`;
  const advice = trend === "flat" && score.f1 < 0.95 ? " Save it and train further, or search for rare cases." : "";
  return element("p", { id: "trend", className: trend }, element("b", {}, title), with_half !== null && compared + advice);
}

function curve(history) {
  if (history.length < 2) return null;
  const [width, height] = [96, 40];
  const least = Math.min(...history, 0.5);
  const point = (f1, at) => [(width * at) / (history.length - 1), (height * (1 - f1)) / (1 - least)];
  const points = history.map(point);
  const [cx, cy] = points.at(-1);
  return drawing(
    "svg",
    { viewBox: `-4 -4 ${width + 8} ${height + 8}`, role: "img", "aria-label": "The score after each check" },
    drawing("polygon", { points: [[0, height], ...points, [width, height]].join(" ") }),
    drawing("polyline", { points: points.join(" ") }),
    drawing("circle", { cx, cy, r: 3 }),
  );
}

function typeRow({ name, count, score, removable }, index, onRemove) {
  const fill = element("i");
  fill.style.width = `${percent(score?.f1 ?? 0)}%`;
  const remove = element("button", { className: "quiet", title: `Remove ${name}` }, "×");
  remove.addEventListener("click", () => onRemove(name));
  const row = element(
    "div",
    { className: score && score.mentions < 5 ? "type-row unsure" : "type-row" },
    element("span", { className: "name" }, element("bdi", {}, name), removable && remove),
    element("span", {}, count),
    element("span", { className: "bar" }, fill),
    element("b", {}, score ? percent(score.f1) : "–"),
  );
  row.title = score
    ? `Likely ${percent(score.low)} to ${percent(score.high)}, from ${counted(score.mentions, "label")} in random texts`
    : "The random texts do not show it yet. The search finds rare cases.";
  return coloured(row, index);
}
