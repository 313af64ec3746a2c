"""Word lists, paradigms and unit tables, with their loaders."""
