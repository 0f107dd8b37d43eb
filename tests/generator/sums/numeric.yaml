functions:
  sumsSetStream:
    stream: {remember: context.stream}
  sumsScale:
    context: queue
    alpha: {scalar: in, on_device: {device_mode: [context]}}
    x: {memory: device, access: write, shape: {vector: [n, step]}, steps: [step]}
  sumsClearEach:
    context: queue
    arrays: {memory: device, access: write, batch: count, shape: {vector: [n]}}
  sumsSort_size:
    x: {memory: device, nullable: true}
    count: out
  sumsSort:
    context: queue
    x: {memory: device, access: write, shape: {vector: [n]}}
    work: {memory: device, access: write, workspace: {query: "*_size", size: count}}
