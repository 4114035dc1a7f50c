"""One reader for each foreign format. Readers yield drafts, and only `apply` writes."""
