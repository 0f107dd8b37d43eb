# The manual's sections Error Handling, Initialization and Version Management.
functions:
  cuInit: {Flags: zero}
  cuDriverGetVersion: {driverVersion: out}
  cuGetError{String,Name}: {pStr: out_string}
