"""Classification with prompts, demonstrations and a contrastive loss (Jian et al. 2022)."""
