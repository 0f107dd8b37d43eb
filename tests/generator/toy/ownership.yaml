functions:
  toyCreate:
    box: {direction: out, release: toyDestroy}
  toyDestroy: {box: releases}
  toyGetPart:
    part: {direction: out, owner: box}
  toyAllocate:
    pointer: {direction: out, size: bytes, release: toyFree}
    stream: queue
  toyFree:
    pointer: {memory: device, releases: true}
    stream: {queue: true, default: allocating}
