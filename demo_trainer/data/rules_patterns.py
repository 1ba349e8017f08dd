r"""Rewriting a new rule's pattern, so that RE2 reads it as Python would.

In RE2, `\s`, `\d`, `\w` and `\b` know only ASCII, and `x{,5}` is literal text. A checkpoint stores the
rewritten pattern, so a stored pattern is always plain RE2. Rewriting it again changes nothing.
"""

import re
from collections.abc import Sequence

from ..errors import DataError

_CLASSES = {"d": r"\p{Nd}", "s": r"\t-\r\x1c-\x1f\x85\pZ", "w": r"\pL\pM\pN_"}
# A class cannot hold the opposite of another. So inside one, these are listed as Unicode's other categories.
_OPPOSITES = {
    "D": r"\P{Nd}",
    "S": r"\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\pL\pM\pN\pP\pS\p{Cf}\p{Co}",
    "W": r"\pC\pS\pZ\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po}",
}
_ESCAPE = r"\\[pPx]\{[^}]*+\}|\\[pP].|\\."
_CLASS = r"\[\^?+\]?+(?:\[:\^?\w+:\]|\\.|[^\]])*+\]"
_GROUP = r"\(\?[\w-]*+[:)]|\(\?P?<\w+>"
_TOKEN = re.compile(rf"(?s)\\Q.*?(?:\\E|\Z)|{_ESCAPE}|{_CLASS}|{_GROUP}|\{{\d*,?\d*\}}|.")
_REPEAT = re.compile(r"[*+?]|\{[\d,]+\}")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]|\\p[LM]|\\p\{(?!Nd)")


def rewritten(pattern: str, subject: str) -> str:
    r"""`subject` names the pattern in an error.

    Example:
        >>> print(rewritten(r"A\d{,5}", "The pattern"))
        A[\p{Nd}]{0,5}
    """
    tokens = [_rewritten_token(token) for token in _TOKEN.findall(pattern)]
    if not _BEYOND_ASCII.search("".join(token for token in tokens if _CLASSES["s"] not in token)):
        return "".join(tokens)
    return "".join(_with_boundaries(tokens, subject))


def as_typed(pattern: str) -> str:
    r"""For people to read: with `\d`, `\s` and `\w` again."""
    for letter, members in _CLASSES.items():
        pattern = pattern.replace(f"[{members}]", f"\\{letter}")
        pattern = pattern.replace(f"[^{members}]", f"\\{letter.upper()}")
    return pattern


def _rewritten_token(token: str) -> str:
    if token.startswith("{,"):
        return "{0" + token[1:]
    if len(token) == 2 and token[0] == "\\" and token[1].lower() in _CLASSES:
        return f"[{'^' * token[1].isupper()}{_CLASSES[token[1].lower()]}]"
    if not token.startswith("[") or len(token) == 1:
        return token
    if re.fullmatch(r"\[(\\s\\S|\\S\\s|\\w\\W|\\W\\w|\\d\\D|\\D\\d)\]", token):  # Any character, as it is.
        return token

    def members(escape: re.Match[str]) -> str:
        listed = {**_CLASSES, **_OPPOSITES}.get(escape[1])
        return escape[0] if listed is None else listed + r"\-" * bool(escape[2])

    return re.sub(r"(?s)\\(.)((?<=[dswDSW])-)?", members, token)


def _with_boundaries(tokens: Sequence[str], subject: str) -> list[str]:
    r"""RE2's `\b` fails beside `é`. At an entity's edge it is needless, since a match covers whole words."""
    starts = _at_edge(tokens, "(", ")")
    ends = _at_edge(tokens[::-1], ")", "(")[::-1]
    entity = next((at for at, token in enumerate(tokens) if token.endswith("<entity>")), None)
    not_word = f"[^{_CLASSES['w']}]"
    result = list(tokens)
    for at in (at for at, token in enumerate(tokens) if token == r"\b"):
        neighbours = "".join(tokens[max(0, at - 1) : at + 2])
        if starts[at] and entity is not None and at < entity:
            result[at] = f"(?:^|{not_word})"
        elif ends[at] and entity is not None and not _follows_entity(tokens[entity:at]):
            result[at] = f"(?:$|{not_word})"
        elif starts[at] or ends[at]:
            result[at] = ""
        elif any(
            len(token) == 1 and token.isalpha() and not token.isascii() for token in tokens[at - 1 : at + 2]
        ):
            raise DataError(
                f"{subject} has {neighbours}, and RE2's \\b knows only ASCII letters. "
                "Remove it, or write \\s or \\W in its place."
            )
    return result


def _at_edge(tokens: Sequence[str], opening: str, closing: str) -> list[bool]:
    """For each token, whether nothing has to be matched before it."""
    result = []
    groups = [True]
    is_edge = True
    for token in tokens:
        result.append(is_edge)
        if token.startswith("(?") and token.endswith(")"):  # Flags.
            continue
        if token.startswith(opening):
            groups.append(is_edge)
        elif token == "|":
            is_edge = groups[-1]
        else:
            is_edge = False
            if token.startswith(closing) and groups[1:]:
                groups.pop()
    return result


def _follows_entity(tokens: Sequence[str]) -> bool:
    """Whether these tokens, which open the entity's group, match nothing beyond it."""
    depth = 0
    for at, token in enumerate(tokens):
        depth += (token.startswith("(") and not token.endswith(")")) - (token == ")")
        if not depth:
            return all(one == ")" or _REPEAT.fullmatch(one) for one in tokens[at + 1 :])
    return True
