"""Places the meanings that the grammar gives on the calendar."""
