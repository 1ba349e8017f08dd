"""The parts of a self-contained HTML page. It has no script, and its policy forbids any."""

import html
from collections.abc import Iterable, Sequence

from ..data.schemes import Span
from ..terminal import printable

_HEAD = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; color: #1b1f23; background: #fff;
  max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }}
h1 {{ font-size: 1.5rem }} h2 {{ font-size: 1.2rem; margin-top: 2rem }}
.scroll {{ overflow-x: auto }} table {{ border-collapse: collapse; overflow-wrap: normal }}
th, td {{ padding: .25rem .8rem; border-bottom: 1px solid #d8dde2; text-align: right }}
th:first-child {{ text-align: left }} td.agrees {{ background: #dcf2e3 }} td.differs {{ background: #fde3df }}
article {{ border-top: 1px solid #d8dde2; padding: .6rem 0 }}
article p {{ margin: .15rem 0; white-space: pre-wrap; line-height: 1.9; unicode-bidi: plaintext }}
article div {{ display: grid; grid-template-columns: 6rem 1fr; align-items: baseline }}
.note, article div > span {{ color: #57606a; font-size: .85rem }}
mark {{ padding: .1rem .25rem; border-radius: .25rem; color: inherit;
  background: hsl(var(--hue, 210) 75% 88%) }}
mark.right {{ background: #eceff2 }} mark.gold {{ background: #bfe8cc }} mark.wrong {{ background: #fbc9c2 }}
mark small {{ font-size: .7rem; font-weight: 700; margin-left: .3rem; user-select: none }}
</style>
<h1>{title}</h1>
"""
END = "</html>\n"


def escape(text: object) -> str:
    return html.escape(printable(str(text)))


def head(title: str) -> str:
    return _HEAD.format(title=escape(title))


def mark(words: str, label: str, attributes: str) -> str:
    return f"<mark {attributes}><bdi>{escape(words)}</bdi><small><bdi>{escape(label)}</bdi></small></mark>"


def hue(types: Sequence[str], type_: str) -> str:
    """The attribute that gives each type a colour far from its neighbours'."""
    return f'style="--hue: {(210 + 137 * types.index(type_)) % 360}"'


def marked_text(text: str, spans: Iterable[tuple[Span, str]]) -> str:
    """Each span counts characters, and comes with the attributes of its mark."""
    parts, position = [], 0
    for (start, end, type_), attributes in spans:
        parts += [escape(text[position:start]), mark(text[start:end], type_, attributes)]
        position = end
    return "".join([*parts, escape(text[position:])])


def table(rows: Sequence[Sequence[object]], classes: Sequence[Sequence[str]] = ()) -> str:
    """The first row and column are headings. `classes` has one for each of the other cells."""
    lines = ["".join(f'<th scope="col">{escape(cell)}</th>' for cell in rows[0])]
    for at, (name, *cells) in enumerate(rows[1:]):
        kinds = classes[at] if classes else [""] * len(cells)
        values = (f'<td class="{kind}">{escape(cell)}</td>' for kind, cell in zip(kinds, cells, strict=True))
        lines.append(f'<th scope="row">{escape(name)}</th>' + "".join(values))
    body = "".join(f"<tr>{line}</tr>\n" for line in lines)
    return f'<div class="scroll"><table>\n{body}</table></div>\n'
