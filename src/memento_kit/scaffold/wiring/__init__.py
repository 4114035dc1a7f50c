"""Rung 3: adding memento to files that other tools own, and taking it out without a trace."""
