# QR, the reductions to bidiagonal and tridiagonal form, and their reflectors.
shorthands:
  scales: {memory: device, shape: {vector: [k]}}
  off_diagonal_out: {memory: device, access: write, shape: {la_off_diagonal: [n]}}

functions:
  cusolverDn{S,D,C,Z}{geqrf,gebrd}_bufferSize: {A: unread, lwork: out, Lwork: out}
  cusolverDn{Sor,Dor,Cun,Zun}{gqr,mqr,gbr,gtr,mtr}_bufferSize: {A: unread, tau: unread, C: unread, lwork: out}
  cusolverDn{Ssy,Dsy,Che,Zhe}trd_bufferSize: {A: unread, d: unread, e: unread, tau: unread, lwork: out}

  cusolverDn{S,D,C,Z}geqrf: {handle: queue, A: a_out, TAU: diagonal_out, Workspace: Work, devInfo: info}
  cusolverDn{Sor,Dor,Cun,Zun}gqr: {<<: &call {handle: queue, work: work, info: info}, A: a_out, tau: scales}
  cusolverDn{Sor,Dor,Cun,Zun}mqr:
    handle: queue
    A: {like: a, shape: {la_reflectors: [side, m, n, k, lda]}}
    tau: scales
    C: c_out
    work: work
    devInfo: info

  cusolverDn{S,D,C,Z}gebrd:
    handle: queue
    A: a_out
    D: diagonal_out
    E: {like: filled, shape: {la_off_diagonal: [m, n]}}
    TAUQ: diagonal_out
    TAUP: diagonal_out
    Work: Work
    devInfo: info
    before: {la_not_empty: [m, n]}
  cusolverDn{Sor,Dor,Cun,Zun}gbr: {<<: *call, A: a_out, tau: {memory: device, shape: {la_bidiagonal_scales: [side, m, n, k]}}}

  cusolverDn{Ssy,Dsy,Che,Zhe}trd: {<<: *call, A: square_out, d: per_column_out, e: off_diagonal_out, tau: off_diagonal_out}
  cusolverDn{Sor,Dor,Cun,Zun}gtr:   # it writes outside the matrix's rows, so the padding belongs to A
    {<<: *call, A: {like: filled, shape: {matrix: [lda, n, lda]}}, tau: {like: off_diagonal_out, access: read}}
  cusolverDn{Sor,Dor,Cun,Zun}mtr:
    {<<: *call, A: sided, tau: {memory: device, shape: {la_tridiagonal_scales: [side, m, n]}}, C: c_out}

  cusolverDnX{geqrf,larft}_bufferSize:
    {params: nullable, A: unread, V: unread, tau: unread, T: unread, workspaceInBytesOnDevice: out, workspaceInBytesOnHost: out}
  cusolverDnXgeqrf:
    <<: &workspaces
      handle: queue
      params: nullable
      bufferOnDevice: device_work
      bufferOnHost: host_work
    A: x_a_out
    tau: {like: diagonal_out, element: {data_type: [dataTypeTau]}}
    info: info
  cusolverDnXlarft:
    <<: *workspaces
    V: {memory: device, element: {data_type: [dataTypeV]}, shape: {op_matrix: [storev, n, k, ldv]}, steps: [ldv]}
    tau: {like: scales, element: {data_type: [dataTypeTau]}}
    T: {like: filled, element: {data_type: [dataTypeT]}, shape: {matrix: [k, k, ldt]}, steps: [ldt]}
