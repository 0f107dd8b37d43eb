functions:
  cublas{Snrm2,Dnrm2,Scnrm2,Dznrm2,Sasum,Dasum,Scasum,Dzasum}{,_64}: {handle: queue, x: x, result: answer}
  cublasI{s,d,c,z}a{max,min}{,_64}: {handle: queue, x: x, result: answer}
  cublas{Sdot,Ddot,Cdotu,Cdotc,Zdotu,Zdotc}{,_64}: {handle: queue, x: x, y: y, result: answer}
  cublas{S,D,C,Cs,Z,Zd}scal{,_64}: {handle: queue, alpha: factor, x: x_out}
  cublas{S,D,C,Z}{axpy,copy}{,_64}: {handle: queue, alpha: factor, x: x, y: y_out}
  cublas{S,D,C,Z}swap{,_64}: {handle: queue, x: x_out, y: y_out}
  cublas{S,D,C,Cs,Z,Zd}rot{,_64}: {handle: queue, x: x_out, y: y_out, c: factor, s: factor}
  cublas{S,D}rotm{,_64}: {handle: queue, x: x_out, y: y_out, param: {like: factor, length: 5}}
  cublas{S,D,C,Z}rotg: {handle: queue, a: updated, b: updated, c: answer, s: answer}
  cublas{S,D}rotmg: {handle: queue, d1: updated, d2: updated, x1: updated, y1: factor, param: {like: answer, length: 5}}

  cublas{Nrm2,Asum,Dot,Dotc}Ex{,_64}:
    handle: queue
    x: x_ex
    y: y_ex
    result: {like: answer_amid, element: {data_type: [resultType]}}
  cublasIa{max,min}Ex{,_64}: {handle: queue, x: x_ex, result: answer}
  cublas{Axpy,Copy}Ex{,_64}:
    handle: queue
    alpha: &alpha {like: factor, element: {data_type: [alphaType]}}
    x: x_ex
    y: &y_out {like: y_ex, access: write}
  cublas{Scal,Swap,Rot,Rotm}Ex{,_64}:
    handle: queue
    alpha: *alpha
    x: {like: x_ex, access: write}
    y: *y_out
    c: {like: factor, element: {data_type: [csType]}}
    s: {like: factor, element: {data_type: [csType]}}
    param: {like: factor, element: {data_type: [paramType]}, length: 5}
  cublasRotgEx:
    handle: queue
    a: {like: updated, element: {data_type: [abType]}}
    b: {like: updated, element: {data_type: [abType]}}
    c: {like: answer_amid, element: {data_type: [csType]}}
    s: {like: answer_amid, element: {data_type: [csType]}}
  cublasRotmgEx:
    handle: queue
    d1: {like: updated, element: {data_type: [d1Type]}}
    d2: {like: updated, element: {data_type: [d2Type]}}
    x1: {like: updated, element: {data_type: [x1Type]}}
    y1: {like: factor, element: {data_type: [y1Type]}}
    param: {like: answer_amid, element: {data_type: [paramType]}, length: 5}
