"""The binding generator: headers and specs -> model -> text."""
