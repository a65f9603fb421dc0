"""What to say: each page turns a result into a document."""
