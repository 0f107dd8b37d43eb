"""C's values in Python: enums, arrays, structs, unions, attributes and callbacks."""
