"""From what people type and save to the types of `core`, or to an error that shows the place."""
