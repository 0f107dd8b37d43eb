functions:
  toyGetAttribute:
    value: {direction: out, selector: key, cases: types}
  toySetAttribute:
    value: {direction: in, selector: key, cases: types}
  toyGetAttributes:
    values: {direction: out, selector: keys, length: count, cases: types}
tables:
  types: {TOY_KEY_COUNT: int, TOY_KEY_RATIO: float, otherwise: null}
