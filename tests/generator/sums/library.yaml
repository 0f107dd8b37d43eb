format: 1
title: the sums library
uses: [toy]
headers: [sums.h]
functions: sums\w+
pathfinder: sums
elements: {}
status: {type: sumsStatus, success: SUMS_SUCCESS, prefix: SUMS_, base: SumsError}
handles:
  sumsContext: {base: Descriptor}
