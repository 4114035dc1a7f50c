"""Controls: their terms, history, runs, assessment and verdicts."""
