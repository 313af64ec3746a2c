"""Tasks for any language and any corpus."""
