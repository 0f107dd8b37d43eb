functions:
  toyReshape:
    shape: {direction: in, length: rank}
    strides: {direction: in, length: rank, less: 1}
  toyPair:
    names: {direction: in, string: true, length: count}
    points: {direction: in, length: count, nullable: true}
    before: {parallel: [names, points]}
