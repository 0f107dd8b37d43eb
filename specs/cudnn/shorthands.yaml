shorthands:
  # Data as a descriptor describes it: `of_x` for xDesc, and so on. A trailing _ is for xdesc.
  of_x: {memory: device, element: {dnn_element: [xDesc]}, shape: {dnn_extent: [xDesc]}, layout: {dnn_layout: [xDesc]}}
  of_y: {memory: device, element: {dnn_element: [yDesc]}, shape: {dnn_extent: [yDesc]}, layout: {dnn_layout: [yDesc]}}
  of_z: {memory: device, element: {dnn_element: [zDesc]}, shape: {dnn_extent: [zDesc]}, layout: {dnn_layout: [zDesc]}}
  of_w: {memory: device, element: {dnn_element: [wDesc]}, shape: {dnn_extent: [wDesc]}, layout: {dnn_layout: [wDesc]}}
  of_a: {memory: device, element: {dnn_element: [aDesc]}, shape: {dnn_extent: [aDesc]}, layout: {dnn_layout: [aDesc]}}
  of_b: {memory: device, element: {dnn_element: [bDesc]}, shape: {dnn_extent: [bDesc]}, layout: {dnn_layout: [bDesc]}}
  of_c: {memory: device, element: {dnn_element: [cDesc]}, shape: {dnn_extent: [cDesc]}, layout: {dnn_layout: [cDesc]}}
  of_dx: {memory: device, element: {dnn_element: [dxDesc]}, shape: {dnn_extent: [dxDesc]}, layout: {dnn_layout: [dxDesc]}}
  of_dy: {memory: device, element: {dnn_element: [dyDesc]}, shape: {dnn_extent: [dyDesc]}, layout: {dnn_layout: [dyDesc]}}
  of_dz: {memory: device, element: {dnn_element: [dzDesc]}, shape: {dnn_extent: [dzDesc]}, layout: {dnn_layout: [dzDesc]}}
  of_dw: {memory: device, element: {dnn_element: [dwDesc]}, shape: {dnn_extent: [dwDesc]}, layout: {dnn_layout: [dwDesc]}}
  of_db: {memory: device, element: {dnn_element: [dbDesc]}, shape: {dnn_extent: [dbDesc]}, layout: {dnn_layout: [dbDesc]}}
  of_src: {memory: device, element: {dnn_element: [srcDesc]}, shape: {dnn_extent: [srcDesc]}, layout: {dnn_layout: [srcDesc]}}
  of_dest: {memory: device, element: {dnn_element: [destDesc]}, shape: {dnn_extent: [destDesc]}, layout: {dnn_layout: [destDesc]}}
  of_bias: {memory: device, element: {dnn_element: [biasDesc]}, shape: {dnn_extent: [biasDesc]}, layout: {dnn_layout: [biasDesc]}}
  of_filter: {memory: device, element: {dnn_element: [filterDesc]}, shape: {dnn_extent: [filterDesc]}, layout: {dnn_layout: [filterDesc]}}
  of_probs: {memory: device, element: {dnn_element: [probsDesc]}, shape: {dnn_extent: [probsDesc]}, layout: {dnn_layout: [probsDesc]}}
  of_gradients: {memory: device, element: {dnn_element: [gradientsDesc]}, shape: {dnn_extent: [gradientsDesc]}, layout: {dnn_layout: [gradientsDesc]}}
  of_h: {memory: device, element: {dnn_element: [hDesc]}, shape: {dnn_extent: [hDesc]}, layout: {dnn_layout: [hDesc]}}
  of_q: {memory: device, element: {dnn_element: [qDesc]}, shape: {dnn_extent: [qDesc]}, layout: {dnn_layout: [qDesc]}}
  of_k: {memory: device, element: {dnn_element: [kDesc]}, shape: {dnn_extent: [kDesc]}, layout: {dnn_layout: [kDesc]}}
  of_v: {memory: device, element: {dnn_element: [vDesc]}, shape: {dnn_extent: [vDesc]}, layout: {dnn_layout: [vDesc]}}
  of_o: {memory: device, element: {dnn_element: [oDesc]}, shape: {dnn_extent: [oDesc]}, layout: {dnn_layout: [oDesc]}}
  of_do: {memory: device, element: {dnn_element: [doDesc]}, shape: {dnn_extent: [doDesc]}, layout: {dnn_layout: [doDesc]}}
  of_dq: {memory: device, element: {dnn_element: [dqDesc]}, shape: {dnn_extent: [dqDesc]}, layout: {dnn_layout: [dqDesc]}}
  of_dk: {memory: device, element: {dnn_element: [dkDesc]}, shape: {dnn_extent: [dkDesc]}, layout: {dnn_layout: [dkDesc]}}
  of_dv: {memory: device, element: {dnn_element: [dvDesc]}, shape: {dnn_extent: [dvDesc]}, layout: {dnn_layout: [dvDesc]}}
  of_x_: {memory: device, element: {dnn_element: [xdesc]}, shape: {dnn_extent: [xdesc]}, layout: {dnn_layout: [xdesc]}}
  of_y_: {memory: device, element: {dnn_element: [ydesc]}, shape: {dnn_extent: [ydesc]}, layout: {dnn_layout: [ydesc]}}
  of_dx_: {memory: device, element: {dnn_element: [dxdesc]}, shape: {dnn_extent: [dxdesc]}, layout: {dnn_layout: [dxdesc]}}
  of_dy_: {memory: device, element: {dnn_element: [dydesc]}, shape: {dnn_extent: [dydesc]}, layout: {dnn_layout: [dydesc]}}
  of_means: {memory: device, element: {dnn_element: [dXdMeansDesc]}, shape: {dnn_extent: [dXdMeansDesc]}, layout: {dnn_layout: [dXdMeansDesc]}}
  of_bn: {memory: device, element: {dnn_element: [bnScaleBiasMeanVarDesc]}, shape: {dnn_extent: [bnScaleBiasMeanVarDesc]}, layout: {dnn_layout: [bnScaleBiasMeanVarDesc]}}
  of_dbn: {memory: device, element: {dnn_element: [dBnScaleBiasDesc]}, shape: {dnn_extent: [dBnScaleBiasDesc]}, layout: {dnn_layout: [dBnScaleBiasDesc]}}
  of_norm: {memory: device, element: {dnn_element: [normScaleBiasDesc]}, shape: {dnn_extent: [normScaleBiasDesc]}, layout: {dnn_layout: [normScaleBiasDesc]}}
  of_dnorm: {memory: device, element: {dnn_element: [dNormScaleBiasDesc]}, shape: {dnn_extent: [dNormScaleBiasDesc]}, layout: {dnn_layout: [dNormScaleBiasDesc]}}
  of_moments: {memory: device, element: {dnn_element: [normMeanVarDesc]}, shape: {dnn_extent: [normMeanVarDesc]}, layout: {dnn_layout: [normMeanVarDesc]}}

  # A scaling factor, which is a double for double data, and else a float.
  scales_x: {scalar: in, element: {dnn_factor: [xDesc]}}
  scales_y: {scalar: in, element: {dnn_factor: [yDesc]}}
  scales_c: {scalar: in, element: {dnn_factor: [cDesc]}}
  scales_dx: {scalar: in, element: {dnn_factor: [dxDesc]}}
  scales_dw: {scalar: in, element: {dnn_factor: [dwDesc]}}
  scales_db: {scalar: in, element: {dnn_factor: [dbDesc]}}
  scales_dest: {scalar: in, element: {dnn_factor: [destDesc]}}

  work: {memory: device, access: write, nullable: true, size: workSpaceSizeInBytes}
  reserve: {memory: device, access: write, nullable: true, size: reserveSpaceSizeInBytes}
  each_dimension: {direction: in, length: nbDims}
  dimensions: {direction: out, length: nbDimsRequested, filled: nbDims}
  all_dimensions: {default: 8}
