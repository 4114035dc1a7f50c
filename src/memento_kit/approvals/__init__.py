"""What a shell line runs and reads, and whether it needs the user's approval."""
