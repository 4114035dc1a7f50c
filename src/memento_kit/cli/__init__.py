"""The command line. Commands parse, call and show; no rule lives here."""
