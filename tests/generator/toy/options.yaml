functions:
  toyBuild:
    options: {values: values, length: count, cases: options, log: true, default: null}
tables:
  options:
    TOY_OPTION_LEVEL: unsigned int
    TOY_OPTION_LOG: {ctype: char *, memory: host, access: write, size: TOY_OPTION_LOG_SIZE, log: true}
    TOY_OPTION_LOG_SIZE: {ctype: unsigned int, direction: inout}
