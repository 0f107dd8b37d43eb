functions:
  cuMemsetD8: {dstDevice: &bytes {access: write, size: N}, on_default_stream: true}
  cuMemsetD16: {dstDevice: &shorts {access: write, size: {width: N, item: 2}}, on_default_stream: true}
  cuMemsetD32: {dstDevice: &words {access: write, size: {width: N, item: 4}}, on_default_stream: true}
  cuMemsetD8Async: {dstDevice: *bytes, hStream: last_queue}
  cuMemsetD16Async: {dstDevice: *shorts, hStream: last_queue}
  cuMemsetD32Async: {dstDevice: *words, hStream: last_queue}
  cuMemsetD2D8:
    dstDevice: &byte_rows {access: write, size: {width: Width, height: Height, pitch: dstPitch}}
    on_default_stream: true
  cuMemsetD2D16:
    dstDevice: &short_rows {access: write, size: {width: Width, item: 2, height: Height, pitch: dstPitch}}
    on_default_stream: true
  cuMemsetD2D32:
    dstDevice: &word_rows {access: write, size: {width: Width, item: 4, height: Height, pitch: dstPitch}}
    on_default_stream: true
  cuMemsetD2D8Async: {dstDevice: *byte_rows, hStream: last_queue}
  cuMemsetD2D16Async: {dstDevice: *short_rows, hStream: last_queue}
  cuMemsetD2D32Async: {dstDevice: *word_rows, hStream: last_queue}
