"""What the specs' vocabulary cannot say, as functions that a spec names.

Each takes the converted arguments that the spec lists. Those that run `before` or `around` a call
also take the function's name, for their error messages.
"""
