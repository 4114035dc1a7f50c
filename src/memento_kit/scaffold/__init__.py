"""Rendering the framework and merging it into a repository."""
