# The manual's section Profiler Control.
functions:
  cuProfilerInitialize: {configFile: string, outputFile: string}
  cuProfiler{Start,Stop}:
