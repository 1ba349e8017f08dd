"""Writing an example as one segment of a demonstration."""

from string import Formatter

from ..errors import DemoTrainerError
from .selection import Example

TEMPLATES = {
    "context": "{context} {entity} is {type} .",
    "no_context": "{entity} is {type} .",
    "lexical": "{lexical}",
}
CONTEXT_ONLY = "{context}"

_FIELDS = ("context", "entity", "type", "lexical")


def resolve_template(template: str) -> str:
    """The format string of a named template, or the user's own after checking it."""
    if template in TEMPLATES:
        return TEMPLATES[template]
    advice = (
        f"Choose one of {', '.join(TEMPLATES)}, or write a template with the fields "
        "{context}, {entity}, {type} or {lexical}; write other braces twice."
    )
    try:
        fields = [part[1:] for part in Formatter().parse(template) if part[1] is not None]
    except ValueError as error:
        raise DemoTrainerError(f"The template {template!r} is malformed ({error}). {advice}") from error
    if not fields or any(name not in _FIELDS or spec or conversion for name, spec, conversion in fields):
        raise DemoTrainerError(f"The template {template!r} cannot be filled. {advice}")
    return template


def render(template: str, example: Example, type_name: str) -> str:
    """Fill `template`. `{lexical}` is the context with the mention replaced by `type_name`."""
    words, (start, end, _) = example.words, example.span
    return template.format(
        context=" ".join(words),
        entity=" ".join(words[start:end]),
        type=type_name,
        lexical=" ".join([*words[:start], type_name, *words[end:]]),
    )
