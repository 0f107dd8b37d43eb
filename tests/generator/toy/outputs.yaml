functions:
  toyMeasure: {used: out, spare: out}
  toyAdvance: {position: inout, culprit: {direction: error}}
