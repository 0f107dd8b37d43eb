functions:
  curandGet{Version,Property}: {version: out, value: out}
  curandCreateGenerator:
    generator: {direction: out, release: curandDestroyGenerator, context: true}
    after: {rand_created: [generator, 0]}
  curandCreateGeneratorHost:
    generator: {direction: out, release: curandDestroyGenerator}
    after: {rand_created: [generator, 1]}
  curandDestroyGenerator: {generator: releases}

  curandSetStream: {after: {rand_stream_set: [generator, stream]}}
  curandSet{PseudoRandomGeneratorSeed,GeneratorOffset,GeneratorOrdering,QuasiRandomGeneratorDimensions}:
  curandGenerateSeeds: {generator: queue}

  curandGenerate{,LongLong,Uniform,UniformDouble,Binomial,BinomialMethod}:
    generator: queue
    outputPtr: {memory: either, access: write, shape: {vector: [num]}}
    before: {rand_writing: [generator, outputPtr]}
  curandGenerate{Normal,NormalDouble,LogNormal,LogNormalDouble,Poisson,PoissonMethod}:
    generator: queue
    outputPtr: {memory: either, access: write, shape: {vector: [n]}}
    before: {rand_writing: [generator, outputPtr]}

  curandCreatePoissonDistribution:
    discrete_distribution: {direction: out, release: curandDestroyDistribution, context: true}
  curandDestroyDistribution: {discrete_distribution: releases}

  # The library's own tables, for 20,000 dimensions.
  curandGetDirectionVectors32:
    vectors: {direction: out, single: true, memory: host, size: 2560000}
    after: {rand_table_lent: [vectors]}
  curandGetDirectionVectors64:
    vectors: {direction: out, single: true, memory: host, size: 10240000}
    after: {rand_table_lent: [vectors]}
  curandGetScrambleConstants32:
    constants: {direction: out, memory: host, size: 80000}
    after: {rand_table_lent: [constants]}
  curandGetScrambleConstants64:
    constants: {direction: out, memory: host, size: 160000}
    after: {rand_table_lent: [constants]}
