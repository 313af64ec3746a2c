"""What a task is, and how a name finds it."""
