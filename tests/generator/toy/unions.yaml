functions:
  toyApply: {setting: in}
structs:
  toySetting:
    value: {selector: key, cases: members}
  toyPlace:
    unions: [{selector: key, cases: members}]
tables:
  members: {TOY_KEY_COUNT: count, TOY_KEY_RATIO: ratio, TOY_KEY_NONE: null}
