"""One progress bar for each stage of a run."""

from typing import Any

from transformers import ProgressCallback


class Progress(ProgressCallback):
    """Shows the loss in the bar and validation scores in a sentence, where the stock one prints dicts."""

    title = "Training"

    def on_train_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        super().on_train_begin(args, state, control, **kwargs)
        if self.training_bar is not None:
            self.training_bar.set_description(self.title)

    def on_prediction_step(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if self.training_bar is None:
            super().on_prediction_step(args, state, control, **kwargs)
        if self.prediction_bar is not None:
            self.prediction_bar.set_description("Scoring", refresh=self.prediction_bar.n == 1)

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **kwargs: Any) -> None:
        if self.training_bar is None:
            return
        if "loss" in logs:
            self.training_bar.set_postfix_str(f"loss {logs['loss']:.3g}")
        shown = (key for key in ("accuracy", "f1") if f"eval_{key}" in logs)
        if scores := ", ".join(f"{key} {100 * logs[f'eval_{key}']:.1f}" for key in shown):
            self.training_bar.write(f"Step {state.global_step}: validation {scores}")
