"""What the content of a file shows of how to read it. A reading is chosen only when the evidence leaves no other."""
