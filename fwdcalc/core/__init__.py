"""The mathematics. Nothing here reads a file or prints."""
