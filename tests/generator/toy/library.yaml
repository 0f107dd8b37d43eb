format: 1
title: the toy library
product: Toy
version: TOY_VERSION
headers: [toy.h]
files: {linux: libtoy.so.2, windows: toy2.dll}
installed: {function: toyVersion, scale: 1000}
install: Build it.
reserved: reserved
status:
  type: toyStatus
  success: TOY_SUCCESS
  prefix: TOY_ERROR_
  base: ToyError
  describe: toyDescribe
  hints: {TOY_ERROR_BAD_VALUE: Try another.}
handles:
  toyBox: {}
  toyPart: {waits: false}
  toyStream: {base: Stream}
  toyKernel: {base: Function}
  toyPointer: {base: Pointer}
