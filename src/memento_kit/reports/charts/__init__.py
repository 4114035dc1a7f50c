"""A control's evidence over time, for the board and the HTML report."""
