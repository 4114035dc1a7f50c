"""Finding records by their words, or by their meaning."""
