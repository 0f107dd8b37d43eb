functions:
  toyDescribe: {returns: string}
  toyVersion: {version: out}
  toyPoll: {false_on: TOY_ERROR_NOT_READY}
