"""The board: a local web page over the same functions as the command line."""
