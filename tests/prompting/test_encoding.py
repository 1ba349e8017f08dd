from hypothesis import given
from hypothesis import strategies as st

from demo_trainer.prompting.encoding import _plain
from tests import tiny

TOKENIZERS = [tiny.tokenizer("bert"), tiny.tokenizer("roberta")]


@given(
    st.sampled_from(TOKENIZERS),
    st.lists(st.text("ab ", max_size=30), min_size=1, max_size=2),
    st.integers(8, 20),
)
def test_texts_and_pairs_are_cut_as_the_tokenizer_cuts_them(tokenizer, texts, max_length):
    stock = tokenizer(*texts, truncation=True, max_length=max_length)
    encoded = _plain(texts, tokenizer, max_length)
    assert (encoded.ids, encoded.type_ids) == (stock["input_ids"], stock.get("token_type_ids"))
