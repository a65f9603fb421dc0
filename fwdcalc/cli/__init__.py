"""The commands. This is the only part that prints, writes files or exits."""
