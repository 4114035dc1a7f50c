"""Reading error messages: their words, how telling they are, and where a note quotes one."""
