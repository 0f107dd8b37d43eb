functions:
  cublasLtMatmulPreferenceCreate: {pref: {direction: out, release: cublasLtMatmulPreferenceDestroy}}
  cublasLtMatmulPreferenceInit_internal:
  cublasLtMatmulPreferenceDestroy: {pref: releases}
  cublasLtMatmulPreferenceSetAttribute: {buf: {like: attribute_in, cases: preferences}}
  cublasLtMatmulPreferenceGetAttribute: {buf: {like: attribute_out, cases: preferences}}

  cublasLtMatmulAlgoGetHeuristic{,ForStream}:
    heuristicResultsArray: {direction: out, length: requestedAlgoCount, filled: returnAlgoCount}
    stream: last_stream
  cublasLtMatmulAlgoGetIds:
    algoIdsArray: {direction: out, length: requestedAlgoCount, filled: returnAlgoCount}
  cublasLtMatmulAlgoInit: {algo: out}
  cublasLtMatmulAlgoCheck{,ForStream}: {algo: in, result: out, stream: last_stream}
  cublasLtMatmulAlgoCapGetAttribute: {algo: in, buf: {like: attribute_out, cases: capabilities}}
  cublasLtMatmulAlgoConfigSetAttribute: {algo: inout, buf: {like: attribute_in, cases: configuration}}
  cublasLtMatmulAlgoConfigGetAttribute: {algo: in, buf: {like: attribute_out, cases: configuration}}

structs:
  cublasLtMatmulAlgo_t: {opaque: true}
  cublasLt{MatrixLayout,MatmulDesc,MatrixTransformDesc,MatmulPreference,EmulationDesc}Opaque_t: {opaque: true}

tables:
  preferences:
    CUBLASLT_MATMUL_PREF_SEARCH_MODE: cublasLtMatmulSearch_t
    CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES: uint64_t
    CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK: cublasLtReductionScheme_t
    CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_{A,B,C,D}_BYTES: uint32_t
    CUBLASLT_MATMUL_PREF_MAX_WAVES_COUNT: float
    CUBLASLT_MATMUL_PREF_IMPL_MASK: &implementation {ctype: uint64_t, type: cublasLtNumericalImplFlags}
    CUBLASLT_MATMUL_PREF_GROUPED_{AVERAGE_REDUCTION_DIM,DESC_D_AVERAGE_ROWS,DESC_D_AVERAGE_COLS}: uint32_t
    CUBLASLT_MATMUL_PREF_A_EQUALS_B: truth
  capabilities:
    CUBLASLT_ALGO_CAP_{SPLITK,CTA_SWIZZLING,STRIDED_BATCH,OUT_OF_PLACE_RESULT,UPLO}_SUPPORT: truth
    CUBLASLT_ALGO_CAP_{POINTER_ARRAY_BATCH,POINTER_ARRAY_GROUPED,FLOATING_POINT_EMULATION}_SUPPORT: truth
    CUBLASLT_ALGO_CAP_{CUSTOM_MEMORY_ORDER,LD_NEGATIVE}: truth
    CUBLASLT_ALGO_CAP_REDUCTION_SCHEME_MASK: cublasLtReductionScheme_t
    # Room for every member of the enum. What the library leaves zero ends the list.
    CUBLASLT_ALGO_CAP_TILE_IDS: {ctype: "cublasLtMatmulTile_t[1024]", terminator: CUBLASLT_MATMUL_TILE_UNDEFINED}
    CUBLASLT_ALGO_CAP_STAGES_IDS: {ctype: "cublasLtMatmulStages_t[128]", terminator: CUBLASLT_MATMUL_STAGES_UNDEFINED}
    CUBLASLT_ALGO_CAP_CUSTOM_OPTION_MAX: int32_t
    CUBLASLT_ALGO_CAP_POINTER_MODE_MASK: cublasLtPointerModeMask_t
    CUBLASLT_ALGO_CAP_{EPILOGUE_MASK,MIN_ALIGNMENT_A_BYTES,MIN_ALIGNMENT_B_BYTES,MIN_ALIGNMENT_C_BYTES,MIN_ALIGNMENT_D_BYTES}: uint32_t
    CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS: *implementation
  configuration:
    CUBLASLT_ALGO_CONFIG_{ID,SPLITK_NUM}: int32_t
    CUBLASLT_ALGO_CONFIG_TILE_ID: cublasLtMatmulTile_t
    CUBLASLT_ALGO_CONFIG_STAGES_ID: cublasLtMatmulStages_t
    CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME: cublasLtReductionScheme_t
    CUBLASLT_ALGO_CONFIG_{CTA_SWIZZLING,CUSTOM_OPTION}: uint32_t
    CUBLASLT_ALGO_CONFIG_INNER_SHAPE_ID: {ctype: uint16_t, type: cublasLtMatmulInnerShape_t}
    CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID: {ctype: uint16_t, type: cublasLtClusterShape_t}

enums:
  cublasLt{ReductionScheme,PointerModeMask}_t: {flags: true}
  cublasLtNumericalImplFlags: {flags: true, macros: CUBLASLT_NUMERICAL_IMPL_FLAGS_*}
