"""The entry point by which spaCy finds `nlp.add_pipe("demo_trainer")`."""

from spacy.language import Language

from .spacy_component import Component

_DEFAULTS = {
    "model": "",
    "threshold": None,
    "backend": "torch",
    "dtype": None,
    "device": None,
    "revision": None,
}


@Language.factory("demo_trainer", default_config=_DEFAULTS, assigns=["doc.ents", "doc.cats"])
def make_component(
    nlp: Language,
    name: str,
    model: str,
    threshold: float | None,
    backend: str,
    dtype: str | None,
    device: str | None,
    revision: str | None,
) -> Component:
    if not model:
        raise ValueError('Name the model: nlp.add_pipe("demo_trainer", config={"model": "my-tagger"}).')
    return Component(model, threshold, backend=backend, dtype=dtype, device=device, revision=revision)
