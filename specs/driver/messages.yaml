# Apart from the rest, since they bring in every status.
functions:
  cuGetError{String,Name}: {pStr: out_string}
