"""Results as text. A page decides what to say, as a document; a format decides how that looks."""
