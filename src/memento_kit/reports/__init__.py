"""What the workspace says about itself, ready for any door to show."""
