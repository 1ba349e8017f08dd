"""The tokenizer that carries a classifier's prompt into every checkpoint."""

from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from ..demonstrations.tokenization import FILE_NAME, MARKER, has_marker, special_token_breaker
from ..demonstrations.tokenizer import RecordTokenizer
from .prompt import Prompt


class PromptTokenizer(RecordTokenizer):
    """Tokenizes as its original does, and saves the prompt with itself."""

    demonstration: Prompt

    @classmethod
    def copy_of(cls, tokenizer: PreTrainedTokenizerFast) -> "PromptTokenizer":
        backend = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        backend.no_padding()
        backend.no_truncation()
        if isinstance(backend.model, models.Unigram) and not has_marker(tokenizer):
            steps = [backend.pre_tokenizer] if backend.pre_tokenizer else []
            backend.pre_tokenizer = pre_tokenizers.Sequence([*steps, special_token_breaker(tokenizer)])
        return cls(
            tokenizer_object=backend,
            model_max_length=tokenizer.model_max_length,
            model_input_names=list(tokenizer.model_input_names),
            **tokenizer.special_tokens_map,
            **{MARKER: FILE_NAME},
        )

    def carrying(self, prompt: Prompt) -> "PromptTokenizer":
        prompt.check_tokenizer(self)
        self.demonstration, self.model_max_length = prompt, prompt.max_length
        return self
