functions:
  toyPaint:
    box: nullable
    from: string
    flags: {type: toyMode, default: TOY_SPIN}
  toyOpen:
    loudly: bool
    flags: {type: toyOpen_flags, default: 0}
enums:
  toyMode: {flags: true, choices: TOY_WAIT_MASK}
  toyOpen_flags: {flags: true, macros: TOY_OPEN_*}
