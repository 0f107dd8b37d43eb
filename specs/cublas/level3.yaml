functions:
  cublas{Ssy,Dsy,Csy,Zsy,Che,Zhe}{rk,r2k,rkx}{,_64}:
    {handle: queue, alpha: factor, A: rank_a, B: rank_b, beta: factor, C: square_c}
  cublasC{sy,he}rk{,3m}Ex{,_64}:
    handle: queue
    alpha: factor
    beta: factor
    A: {like: rank_a, element: {data_type: [Atype]}}
    C: {like: square_c, element: {data_type: [Ctype]}}
  cublas{Ssymm,Dsymm,Csymm,Zsymm,Chemm,Zhemm,Strmm,Dtrmm,Ctrmm,Ztrmm}{,_64}:
    {handle: queue, alpha: factor, A: sided, B: b, beta: factor, C: c_out}
  cublas{S,D,C,Z}trsm{,_64}: {handle: queue, alpha: factor, A: sided, B: {like: b, access: write}}
  cublas{S,D,C,Z}trsmBatched{,_64}:
    handle: queue
    alpha: factor
    A: {like: sided, batch: batchCount}
    B: {like: b, batch: batchCount, access: write}
