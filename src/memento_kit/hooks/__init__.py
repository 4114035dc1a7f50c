"""memento-hook, which assistants and git call. It must start fast and never get in the way."""
