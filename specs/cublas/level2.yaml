functions:
  cublas{S,D,C,Z}gemv{,_64}: &gemv {handle: queue, alpha: factor, A: a, x: gemv_x, beta: factor, y: gemv_y}
  cublas{S,D,C,Z}gbmv{,_64}: {<<: *gemv, A: {like: a, shape: {band_matrix: [kl, ku, n, lda]}}}
  cublas{Ssy,Dsy,Csy,Zsy,Che,Zhe,Ssp,Dsp,Chp,Zhp}mv{,_64}:
    {handle: queue, alpha: factor, A: square, AP: packed, x: x, beta: factor, y: y_out}
  cublas{Ss,Ds,Ch,Zh}bmv{,_64}: {handle: queue, alpha: factor, A: band, x: x, beta: factor, y: y_out}
  cublas{S,D,C,Z}t{r,p}{mv,sv}{,_64}: {handle: queue, A: square, AP: packed, x: x_out}
  cublas{S,D,C,Z}tb{mv,sv}{,_64}: {handle: queue, A: band, x: x_out}
  cublas{Sger,Dger,Cgeru,Cgerc,Zgeru,Zgerc}{,_64}:
    {handle: queue, alpha: factor, x: {like: x, shape: {vector: [m, incx]}}, y: y, A: {like: a, access: write}}
  cublas{Ssy,Dsy,Csy,Zsy,Che,Zhe,Ssp,Dsp,Chp,Zhp}r{,2}{,_64}:
    {handle: queue, alpha: factor, x: x, y: y, A: {like: square, access: write}, AP: {like: packed, access: write}}

  cublas{S,D,C,Z}gemvBatched{,_64}:
    handle: queue
    alpha: factor
    beta: factor
    Aarray: {like: a, batch: batchCount}
    xarray: {like: gemv_x, batch: batchCount}
    yarray: {like: gemv_y, batch: batchCount}
  cublas{S,D,C,Z}gemvStridedBatched{,_64}:
    <<: *gemv
    A: {memory: device, shape: {strided_matrices: [0, m, n, lda, strideA, batchCount]}, steps: [lda, strideA]}
    x: {memory: device, shape: {strided_vectors: [trans, n, m, incx, stridex, batchCount]}, steps: [incx, stridex], increment: true}
    y: {memory: device, shape: {strided_vectors: [trans, m, n, incy, stridey, batchCount]}, steps: [incy, stridey], increment: true, access: write}
    before: {strides_go_forward: [batchCount, A, strideA, x, stridex, y, stridey]}
