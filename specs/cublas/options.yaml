# A module of their own, so that no topic has to import another.
enums:
  cublas{Operation,FillMode,DiagType,SideMode,PointerMode,GemmAlgo,ComputeType,EmulationStrategy}_t:
  cublasMath_t: {flags: true, choices: 3}   # a mode, and bits that modify it
