functions:
  toyGetParts:
    parts: {direction: out, length: count, capacity: query, owner: box}
  toyGetName:
    name: {direction: out, string: true, length: length, capacity: 256}
  toyGetImageSize: {size: out}
  toyGetImage:
    image: {direction: out, capacity: toyGetImageSize}
