"""Each page of the board, as a template and what it needs."""
