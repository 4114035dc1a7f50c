"""Notes, plans, evidence, the inbox, freshness and citations."""
