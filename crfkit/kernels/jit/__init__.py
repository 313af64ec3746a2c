"""What kernels are built with: decorators, the compiler and its cache, vectors, pointers and threads.

Only `compiler`, `python_entry` and `vector_type` import numba, and a process whose kernels are cached skips them.
"""
