shorthands:
  new_plan: {direction: out, release: cufftDestroy, context: true}
  lengths: {direction: in, length: rank}
  embedding: {direction: in, length: rank, nullable: true}
  signal: {memory: device, shape: {fft_extent: [plan, 0]}, layout: {fft_layout: [plan, 0]}}
  transformed: {memory: device, access: write, shape: {fft_extent: [plan, 1]}, layout: {fft_layout: [plan, 1]}}

functions:
  cufftGet{Version,Property}: {version: out, value: out}
  cufftCreate: {handle: new_plan}
  cufftDestroy: {plan: releases}

  cufftPlan1d: {plan: new_plan, after: {fft_planned: [plan, type, batch, nx]}}
  cufftPlan2d: {plan: new_plan, after: {fft_planned: [plan, type, 1, nx, ny]}}
  cufftPlan3d: {plan: new_plan, after: {fft_planned: [plan, type, 1, nx, ny, nz]}}
  cufftPlanMany:
    plan: new_plan
    n: lengths
    inembed: embedding
    onembed: embedding
    after: {fft_planned_many: [plan, type, batch, n, inembed, istride, idist, onembed, ostride, odist]}
  cufftMakePlan1d: {workSize: out, after: {fft_planned: [plan, type, batch, nx]}}
  cufftMakePlan2d: {workSize: out, after: {fft_planned: [plan, type, 1, nx, ny]}}
  cufftMakePlan3d: {workSize: out, after: {fft_planned: [plan, type, 1, nx, ny, nz]}}
  cufftMakePlanMany{,64}:
    n: lengths
    inembed: embedding
    onembed: embedding
    workSize: out
    after: {fft_planned_many: [plan, type, batch, n, inembed, istride, idist, onembed, ostride, odist]}

  cufft{Estimate,GetSize}{1d,2d,3d}: {workSize: out}
  cufft{EstimateMany,GetSizeMany,GetSizeMany64}:
    {n: lengths, inembed: embedding, onembed: embedding, workSize: out, workArea: out}
  cufftGetSize: {workSize: out}

  cufftSetStream: {stream: {remember: plan.stream}}
  cufftSetAutoAllocation: {autoAllocate: bool}
  cufftSetWorkArea:
    workArea: {memory: device, access: write, nullable: true, keep: plan, remember: plan.work_area}
  cufft{SetPlanPropertyInt64,GetPlanPropertyInt64,ResetPlanProperty}: {returnPtrValue: out}

  cufftExecC2C:
    plan: queue
    idata: signal
    odata: transformed
    direction: {type: cufftDirection}
    launches: true
    before: {fft_executing: [plan, 0x29]}     # CUFFT_C2C, and so on below
  cufftExecZ2Z: {like: cufftExecC2C, before: {fft_executing: [plan, 0x69]}}
  cufftExecR2C: {like: cufftExecC2C, before: {fft_executing: [plan, 0x2a]}}
  cufftExecD2Z: {like: cufftExecC2C, before: {fft_executing: [plan, 0x6a]}}
  cufftExecC2R:
    plan: queue
    idata: {like: signal, access: write, note: may be overwritten even out of place}
    odata: transformed
    launches: true
    before: {fft_executing: [plan, 0x2c]}
  cufftExecZ2D: {like: cufftExecC2R, before: {fft_executing: [plan, 0x6c]}}

enums:
  cufftDirection: {macros: [CUFFT_FORWARD, CUFFT_INVERSE]}
