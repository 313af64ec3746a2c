"""Russian tasks."""
