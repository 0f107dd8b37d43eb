"""Buffers and other libraries' arrays as memory: their spaces, element types and shapes."""
