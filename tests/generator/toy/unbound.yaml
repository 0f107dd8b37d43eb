functions:
  toyPrint: {manual: it is variadic}
  toySecret: {skip: its table is not documented}
