# This module is compiled, and declares nothing in C.
