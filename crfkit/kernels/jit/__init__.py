"""What kernels are built with: decorators, the cache, vectors, pointers and threads."""
