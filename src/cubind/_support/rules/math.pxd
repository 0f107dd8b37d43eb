# It is compiled, but its functions stay Python functions, which the tests can replace.
