"""Feature keys, hashed and expanded to feature ids."""
