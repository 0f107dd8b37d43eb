# What the math libraries share, in a module of its own so that they import little else.
enums:
  cudaDataType:
  libraryPropertyType:
  cudaEmulation{Strategy,MantissaControl}:
  cudaEmulationSpecialValuesSupport: {flags: true}

structs:
  "{long,ulong}{1,2,3,4,4_16a,4_32a}": {skip: a long has 4 bytes on Windows; longlong and ulonglong have 8 everywhere}
