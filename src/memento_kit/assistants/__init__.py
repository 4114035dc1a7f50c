"""What differs between assistants and hook managers, as data."""
