# What the math libraries share, in a module of its own so that they import little else.
enums:
  cudaDataType:
  libraryPropertyType:
  cudaEmulation{Strategy,MantissaControl}:
  cudaEmulationSpecialValuesSupport: {flags: true}
