"""Training and running classifiers: the sentence-encoder method, `PromptTrainer` and `Classifier`."""
