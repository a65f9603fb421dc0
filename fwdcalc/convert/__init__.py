"""Networks to and from other forms: the frameworks' files, YAML and scripts."""
