# Solvers that factor in a low precision, and refine the solution in the main one.
shorthands:
  irs_a: &a {memory: device, access: write, shape: {matrix: [m, n, ldda]}, steps: [ldda]}
  irs_square: {<<: *a, shape: {matrix: [n, n, ldda]}}
  irs_b: &b {memory: device, shape: {matrix: [m, nrhs, lddb]}, steps: [lddb]}
  irs_square_b: {<<: *b, shape: {matrix: [n, nrhs, lddb]}}
  irs_x: {memory: device, access: write, shape: {matrix: [n, nrhs, lddx]}, steps: [lddx]}
  irs_work: {memory: device, access: write, size: lwork_bytes, workspace: &query {query: "*_bufferSize", size: lwork_bytes}}

functions:
  cusolverDn{ZZ,ZC,ZK,ZE,ZY,CC,CK,CE,CY,DD,DS,DH,DB,DX,SS,SH,SB,SX}{gesv,gels}_bufferSize:
    {dA: unread, dipiv: unread, dB: unread, dX: unread, dWorkspace: unread, lwork_bytes: out}
  cusolverDn{ZZ,ZC,ZK,ZE,ZY,CC,CK,CE,CY,DD,DS,DH,DB,DX,SS,SH,SB,SX}gesv:
    <<: &solver {handle: queue, dWorkspace: irs_work, d_info: info}
    dA: irs_square
    dipiv: per_column_out
    dB: irs_square_b
    dX: irs_x
    iter: out
  cusolverDn{ZZ,ZC,ZK,ZE,ZY,CC,CK,CE,CY,DD,DS,DH,DB,DX,SS,SH,SB,SX}gels:
    {<<: *solver, dA: irs_a, dB: irs_b, dX: irs_x, iter: out}

  cusolverDnIRSX{gesv,gels}_bufferSize: {lwork_bytes: out}
  cusolverDnIRSXgesv:
    <<: *solver
    dA: {like: irs_square, element: &gesv {la_main_precision: [gesv_irs_params]}}
    dB: {like: irs_square_b, element: *gesv}
    dX: {like: irs_x, element: *gesv}
    dWorkspace: {like: irs_work, workspace: {<<: *query, arguments: {params: gesv_irs_params}}}
    niters: out
  cusolverDnIRSXgels:
    <<: *solver
    dA: {like: irs_a, element: &gels {la_main_precision: [gels_irs_params]}}
    dB: {like: irs_b, element: *gels}
    dX: {like: irs_x, element: *gels}
    dWorkspace: {like: irs_work, workspace: {<<: *query, arguments: {params: gels_irs_params}}}
    niters: out

  cusolverDnIRSParamsCreate: {params_ptr: {direction: out, release: cusolverDnIRSParamsDestroy}}
  cusolverDnIRSParamsDestroy: {params: releases}
  cusolverDnIRSParamsSetSolver{MainPrecision,Precisions}: {solver_main_precision: {remember: params.precision}}
  cusolverDnIRSParamsSet{RefinementSolver,SolverLowestPrecision,Tol,TolInner,MaxIters,MaxItersInner}:
  cusolverDnIRSParams{Enable,Disable}Fallback:
  cusolverDnIRS{Params,Infos}GetMaxIters: {maxiters: out}

  cusolverDnIRSInfosCreate: {infos_ptr: {direction: out, release: cusolverDnIRSInfosDestroy}}
  cusolverDnIRSInfosDestroy: {infos: releases}
  cusolverDnIRSInfosGet{,Outer}Niters: {niters: out, outer_niters: out}
  cusolverDnIRSInfosRequestResidual:
  cusolverDnIRSInfosGetResidualHistory:
    residual_history:
      direction: out
      memory: host
      owner: infos
      nullable: true
      note: Two columns of MaxIters + 1 numbers, of the main precision.
