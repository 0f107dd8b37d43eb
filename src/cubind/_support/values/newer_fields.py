"""Fields that are newer than some of the library versions that the bindings can load.

To an older library such a field is reserved space. It ignores what it is given there, and what it
leaves there may be garbage or its own private state. So the bytes are never cleared behind its
back. Instead, a note on the field says that they are not a value.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from cubind.errors import UnavailableError

if TYPE_CHECKING:
    from cubind._support.core.library import Library
    from cubind._support.values.fields import Field
    from cubind._support.values.structs import Record


class Since:
    """The release that introduced one field, written like "CUDA 13.4"."""

    def __init__(self, field: Field, library: Library, release: str) -> None:
        self.field, self.library, self.release = field, library, release
        self.number = tuple(map(int, release.rpartition(" ")[2].split(".")))
        # The struct's name keeps this note apart from that of a field in a nested struct.
        self.note = f"not filled in {field.where.partition('.')[0]}"

    def is_unfilled(self, struct: Record) -> bool:
        """Whether the struct came from a library that does not know the field."""
        return struct._block.notes.get(struct._offset + self.field.note_offset) == self.note

    def is_set(self, struct: Record) -> bool:
        start = struct._offset + self.field.offset
        return any(struct._block.data[start : start + self.field.kind.size])

    def is_too_new(self) -> bool:
        return self.library.loaded_release < self.number

    def note_if_unfilled(self, struct: Record) -> None:
        """Run after the library has written to the struct."""
        # The members of a union share their bytes, which are good if the library knows any of them.
        sharing = (field.since for field in self._sharing(struct))
        if self.is_too_new() and all(since and since.is_too_new() for since in sharing):
            struct._block.notes[struct._offset + self.field.note_offset] = self.note

    def clear(self, struct: Record) -> None:
        """Make an unfilled field an ordinary one, which holds zero."""
        for field in self._sharing(struct):
            struct._block.clear(struct._offset + field.offset, field.kind.size)

    def _sharing(self, struct: Record) -> list[Field]:
        union = self.field.union
        return [struct._fields[name] for name in union.members] if union else [self.field]

    def require_filled(self, struct: Record) -> None:
        if self.is_unfilled(struct):
            raise UnavailableError(
                f"{self.field.where} needs {self.release} or later: "
                f"this struct comes from an older version of {self.library.title}"
            )

    def check(self, struct: Record, where: str) -> None:
        """Run before the library reads the struct."""
        if self.is_unfilled(struct):
            if not self.is_too_new():  # The struct was pickled in a process with an older library.
                self.clear(struct)
        elif self.is_set(struct) and self.field.active(struct) and self.is_too_new():
            major, minor = self.library.loaded_release
            raise UnavailableError(
                f"{where}.{self.field.name} needs {self.release} or later: {self.library.title} "
                f"in use ({self.library.path}) is {major}.{minor}, and would ignore it"
            )
