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
