"""A simulated class of students, written without sight of the marker. All labels are simulated."""
