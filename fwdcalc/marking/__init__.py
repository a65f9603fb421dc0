"""Whether a person's working is right, and where and how it went wrong."""
