functions:
  cuProfilerInitialize: {configFile: string, outputFile: string}
  cuProfiler{Start,Stop}:
