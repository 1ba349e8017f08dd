// A text while it is being corrected: its spans, the selection, and undo. Nothing here touches the page.
// Offsets count code points, as the server's do, and not the UTF-16 units of JavaScript's strings.

const overlap = (a, b) => a.start < b.end && b.start < a.end;

export class Draft {
  #history = [];

  constructor(question, kind) {
    this.question = question;
    this.kind = kind;
    this.characters = Array.from(question.text);
    this.spans = question.spans;
    this.words = question.words.map(([start, end]) => ({ start, end }));
    this.letters = graphemes(question.text);
    this.isExact = false;
    // The selection runs from the piece `anchor` to the piece `focus`, which is the end that moves.
    this.anchor = this.focus = null;
  }

  get isChanged() {
    return this.#history.length > 0;
  }

  // Whether it holds work of the user's that is not on disk.
  get isUnsaved() {
    return this.isChanged || this.question.reason === "undone";
  }

  get selection() {
    if (!this.anchor) return null;
    const [anchor, focus] = [this.anchor, this.focus];
    return { start: Math.min(anchor.start, focus.start), end: Math.max(anchor.end, focus.end) };
  }

  get selectedSpans() {
    const selection = this.selection;
    return selection ? this.spans.filter((span) => overlap(span, selection)) : [];
  }

  slice({ start, end }) {
    return this.characters.slice(start, end).join("");
  }

  // What a selection is made of. Words are cut where a span ends inside one.
  pieces(isExact = this.isExact) {
    if (isExact) return this.letters;
    const edges = this.spans.flatMap((span) => [span.start, span.end]);
    return this.words.flatMap(({ start, end }) => {
      const inner = [...new Set(edges.filter((at) => start < at && at < end))];
      return [start, ...inner].map((from, at) => ({ start: from, end: inner[at] ?? end }));
    });
  }

  // Selecting.

  deselect() {
    this.anchor = this.focus = null;
  }

  select(range, isExact = this.isExact) {
    const touched = this.pieces(isExact).filter((piece) => overlap(piece, range));
    this.anchor = touched[0] ?? null;
    this.focus = touched.at(-1) ?? null;
  }

  // A piece, or the whole entity that it is part of.
  selectAt(piece) {
    const span = !this.isExact && this.spans.find((one) => overlap(one, piece));
    this.select(span || piece);
  }

  move(step) {
    const next = this.#beside(this.pieces(), this.selection, step);
    if (next) this.selectAt(next);
  }

  extend(step) {
    if (!this.anchor) return this.move(step);
    this.focus = this.#beside(this.pieces(), this.focus, step) ?? this.focus;
  }

  // Returns whether there was another entity in that direction.
  jump(step) {
    const next = this.#beside(this.spans, this.selection, step);
    if (next) this.select(next);
    return Boolean(next);
  }

  setExact(isExact) {
    const selection = this.selection;
    this.isExact = isExact;
    if (selection) this.select(selection);
  }

  #beside(ranges, from, step) {
    if (step > 0) return ranges.find((one) => !from || one.start >= from.end);
    return ranges.findLast((one) => !from || one.end <= from.start);
  }

  // Changing. What the user has set has no score.

  // Returns whether there was anything to give the type to.
  label(type) {
    if (this.kind === "spans") {
      if (!this.selection) return false;
      this.#replace(this.selectedSpans, { ...this.selection, type, score: null });
      return true;
    }
    const whole = { start: 0, end: this.characters.length, type, score: null };
    const same = this.spans.filter((span) => span.type === type);
    if (this.kind === "class") this.#replace(this.spans, whole);
    else if (same.length) this.#replace(same);
    else this.#replace([], whole);
    return true;
  }

  remove(spans = this.selectedSpans) {
    if (spans.length) this.#replace(spans);
  }

  // Returns whether there was a change to take back.
  undo() {
    if (!this.isChanged) return false;
    this.spans = this.#history.pop();
    return true;
  }

  // Keep the corrections of an earlier draft of this text, and take in what is suggested for a new type.
  carryOver(earlier) {
    const kept = earlier.spans.filter((span) => this.question.types.includes(span.type));
    const isNew = (span) => !earlier.question.types.includes(span.type);
    const hasRoom = (span) => this.kind === "classes" || !kept.some((other) => overlap(span, other));
    this.#replace(this.spans, ...kept, ...this.spans.filter((span) => isNew(span) && hasRoom(span)));
  }

  #replace(removed, ...added) {
    this.#history.push(this.spans);
    const kept = this.spans.filter((span) => !removed.includes(span));
    this.spans = [...kept, ...added].sort((a, b) => a.start - b.start);
  }
}

// What a reader takes for one character, such as a letter with its accent. Blanks are left out.
function graphemes(text) {
  const found = [];
  let start = 0;
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    const end = start + Array.from(segment).length;
    if (/[^\s\p{Cc}\p{Cf}]/u.test(segment)) found.push({ start, end });
    start = end;
  }
  return found;
}
