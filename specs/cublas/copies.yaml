shorthands:
  source_vector: {shape: {vector_bytes: [n, incx, elemSize]}, layout: {copied_vector: [n, incx, elemSize]}}
  target_vector: {shape: {vector_bytes: [n, incy, elemSize]}, layout: {copied_vector: [n, incy, elemSize]}, access: write}
  source_matrix: {shape: {matrix_bytes: [rows, cols, lda, elemSize]}, layout: {copied_matrix: [rows, cols, lda, elemSize]}}
  target_matrix: {shape: {matrix_bytes: [rows, cols, ldb, elemSize]}, layout: {copied_matrix: [rows, cols, ldb, elemSize]}, access: write}

functions:
  cublasSetVector{,_64}:
    x: {like: source_vector, memory: host}
    devicePtr: {like: target_vector, memory: device}
    on_default_stream: true
  cublasGetVector{,_64}:
    x: {like: source_vector, memory: device}
    y: {like: target_vector, memory: host}
  cublasSetVectorAsync{,_64}:
    hostPtr: {like: source_vector, memory: host}
    devicePtr: {like: target_vector, memory: device}
    stream: last_queue
  cublasGetVectorAsync{,_64}:
    devicePtr: {like: source_vector, memory: device}
    hostPtr: {like: target_vector, memory: host}
    stream: last_queue
  cublasSetMatrix{,_64}:
    <<: &upload
      A: {like: source_matrix, memory: host}
      B: {like: target_matrix, memory: device}
    on_default_stream: true
  cublasGetMatrix{,_64}: &download
    A: {like: source_matrix, memory: device}
    B: {like: target_matrix, memory: host}
  cublasSetMatrixAsync{,_64}: {<<: *upload, stream: last_queue}
  cublasGetMatrixAsync{,_64}: {<<: *download, stream: last_queue}
