# Cholesky, LU and LDL.
functions:
  cusolverDn{S,D,C,Z}{potrf,potri,lauum,getrf,sytrf,sytri}_bufferSize: {A: unread, ipiv: unread, Lwork: out, lwork: out}
  cusolverDn{S,D,C,Z}{potrf,potri,lauum}: {handle: queue, A: square_out, Workspace: Work, work: work, devInfo: info}
  cusolverDn{S,D,C,Z}{potrs,getrs}: {handle: queue, A: square, devIpiv: row_swaps, B: sides_out, devInfo: info}
  cusolverDn{S,D,C,Z}potrfBatched: {handle: queue, Aarray: {like: square_out, batch: batchSize}, infoArray: statuses}
  cusolverDn{S,D,C,Z}potrsBatched:
    {handle: queue, A: {like: square, batch: batchSize}, B: {like: sides_out, batch: batchSize}, d_info: info}
  cusolverDn{S,D,C,Z}getrf:
    handle: queue
    A: a_out
    Workspace: {like: filled, workspace: {query: "*_bufferSize"}}
    devIpiv: {like: diagonal_out, nullable: true}
    devInfo: info
  cusolverDn{S,D,C,Z}laswp:
    handle: queue
    A: {like: a_out, shape: {matrix: [k2, n, lda]}}
    devIpiv: {memory: device, shape: {la_swap_pivots: [k1, k2, incx]}, steps: [incx]}
  cusolverDn{S,D,C,Z}sytrf: {handle: queue, A: square_out, ipiv: row_swaps_out, work: work, info: info}
  cusolverDn{S,D,C,Z}sytri: {skip: "The library reports success without computing anything. Solve with cusolverDnXsytrs."}

  cusolverDnX{potrf,getrf,sytrf,hetrf,hetrs}_bufferSize:
    <<: &sizes {A: unread, ipiv: unread, B: unread, workspaceInBytesOnDevice: out, workspaceInBytesOnHost: out}
    params: nullable
  cusolverDnX{trtri,sytrs}_bufferSize: *sizes
  cusolverDnX{potrf,sytrf,hetrf}:
    <<: &workspaces
      handle: queue
      bufferOnDevice: device_work
      bufferOnHost: host_work
    params: nullable
    A: x_square_out
    ipiv: row_swaps_out
    info: info
  cusolverDnXgetrf:
    {<<: *workspaces, params: nullable, A: x_a_out, ipiv: {like: diagonal_out, nullable: true}, info: info}
  cusolverDnXtrtri: {<<: *workspaces, A: x_square_out, devInfo: info}
  cusolverDnX{potrs,getrs}: {<<: &solve {params: nullable, A: x_square, ipiv: row_swaps, B: x_sides_out, info: info}, handle: queue}
  cusolverDnX{sytrs,hetrs}: {<<: [*workspaces, *solve]}
