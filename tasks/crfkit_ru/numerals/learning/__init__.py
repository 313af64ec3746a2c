"""Every way of getting labels. Nothing here is imported when a model only reads text aloud."""
