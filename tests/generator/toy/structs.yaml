functions:
  toyDraw: {shape: in, path: inout}
  toyGetShape: {shape: out}
structs:
  toyToken: {opaque: true}
  toyShape: {name: string}
  toyPath:
    points: {length: count}
    data: {memory: device, size: size}
    made: out
