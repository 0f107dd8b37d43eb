# The manual's section Occupancy.
functions:
  cuOccupancyMaxActiveBlocksPerMultiprocessor{,WithFlags}:
    numBlocks: out
    func: launchable
    flags: &flags {type: CUoccupancy_flags, default: 0}
  cuOccupancyMaxPotentialBlockSize{,WithFlags}:
    minGridSize: out
    blockSize: out
    func: launchable
    blockSizeToDynamicSMemSize: {scope: call, nullable: true}
    flags: *flags
  cuOccupancyAvailableDynamicSMemPerBlock: {dynamicSmemSize: out, func: launchable}
  cuOccupancyMax{PotentialClusterSize,ActiveClusters}:
    {clusterSize: out, numClusters: out, func: launchable, config: in}

callbacks:
  CUoccupancyB2DSize: {on_error: 0}

enums:
  CUoccupancy_flags: {flags: true}
