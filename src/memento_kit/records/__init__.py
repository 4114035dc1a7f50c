"""Records as files: kinds, front matter, ids, the store and its cache."""
