functions:
  toyUpload:
    target: {memory: device, access: write, size: bytes}
    source: {memory: host, size: bytes}
    stream: {queue: true, default: null}
  toyFill:
    target: {memory: device, access: write, size: {width: width, height: height, pitch: pitch}}
