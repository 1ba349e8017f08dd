"""From records to tables, plots and verdicts, with the papers' values beside ours."""
