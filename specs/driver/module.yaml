shorthands:
  code: {memory: host, image: true}
  new_module: {direction: out, release: cuModuleUnload, context: true}

functions:
  cuModuleLoad: {module: new_module, fname: string}
  cuModuleLoadData: {module: new_module, image: code}
  cuModuleLoadFatBinary: {module: new_module, fatCubin: code}
  cuModuleUnload: {hmod: releases}
  cuModuleGetLoadingMode: {mode: out}
  cuModuleGet{Function,TexRef,SurfRef}:
    hfunc: &in_module {direction: out, owner: hmod}
    pTexRef: *in_module
    pSurfRef: *in_module
    name: string
  cuModuleGetFunctionCount: {count: out}
  cuModuleEnumerateFunctions:
    functions: {direction: out, length: numFunctions, capacity: cuModuleGetFunctionCount, owner: mod}
  cuModuleGetGlobal:
    dptr: {direction: out, size: bytes, owner: hmod}
    bytes: out
    name: string
