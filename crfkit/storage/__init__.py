"""Model folders, and safe writes to disk."""
