"""What generated code calls. It is private: only the generated packages are the API.

The modules that few topics need, such as `callbacks`, are imported by those topics.
"""

from enum import nonmember

from cubind._support.arrays import (
    ABSENT,
    NO_ITEMS,
    Array,
    ArrayView,
    Reference,
    array,
    integers,
    output_array,
    regions,
    require_length,
    require_sizes,
    write_back,
    wrong_length,
)
from cubind._support.blocks import NULL, new_cell
from cubind._support.disposal import Release, claim, reclaim, settle
from cubind._support.enums import Choice, Flags, SignedChoice
from cubind._support.fields import ArrayField, Field, Union, UnionField
from cubind._support.graphs import Executable, Graph
from cubind._support.handles import Handle, HandleKind, keep, resource_of
from cubind._support.kernels import Function, Kernel, LaunchableKind
from cubind._support.library import Installed, Library, log_from, unavailable
from cubind._support.memory import (
    DeviceMemory,
    HostMemory,
    MemoryKind,
    device,
    either,
    for_release,
    host,
    image,
    origin,
    span,
    unless_empty,
)
from cubind._support.numbers import (
    FLOAT32,
    FLOAT64,
    INT8,
    INT16,
    INT32,
    INT64,
    UINT8,
    UINT16,
    UINT32,
    UINT64,
    Boolean,
    Member,
    cell_with,
)
from cubind._support.pointers import CUdeviceptr as DevicePointer
from cubind._support.pointers import HostPointer, Pointer
from cubind._support.shared import ContextHandle, GreenContext, UserObject
from cubind._support.state import cuda
from cubind._support.streams import HOME, Stream, SupportsStream, home_stream, lane_of, legacy_lane
from cubind._support.structs import Opaque, Struct
from cubind._support.text import (
    REQUIRED_STRING,
    STRING,
    Bytes,
    Text,
    TextLike,
    bytes_at,
    decode,
    encode,
    text_at,
)

named = tuple.__new__
"""Makes a named tuple, at half the cost of its constructor."""

__all__ = [
    "ABSENT",
    "FLOAT32",
    "FLOAT64",
    "HOME",
    "INT8",
    "INT16",
    "INT32",
    "INT64",
    "NO_ITEMS",
    "NULL",
    "REQUIRED_STRING",
    "STRING",
    "UINT8",
    "UINT16",
    "UINT32",
    "UINT64",
    "Array",
    "ArrayField",
    "ArrayView",
    "Boolean",
    "Bytes",
    "Choice",
    "ContextHandle",
    "DeviceMemory",
    "DevicePointer",
    "Executable",
    "Field",
    "Flags",
    "Function",
    "Graph",
    "GreenContext",
    "Handle",
    "HandleKind",
    "HostMemory",
    "HostPointer",
    "Installed",
    "Kernel",
    "LaunchableKind",
    "Library",
    "Member",
    "MemoryKind",
    "Opaque",
    "Pointer",
    "Reference",
    "Release",
    "SignedChoice",
    "Stream",
    "Struct",
    "SupportsStream",
    "Text",
    "TextLike",
    "Union",
    "UnionField",
    "UserObject",
    "array",
    "bytes_at",
    "cell_with",
    "claim",
    "cuda",
    "decode",
    "device",
    "either",
    "encode",
    "for_release",
    "home_stream",
    "host",
    "image",
    "integers",
    "keep",
    "lane_of",
    "legacy_lane",
    "log_from",
    "named",
    "new_cell",
    "nonmember",
    "origin",
    "output_array",
    "reclaim",
    "regions",
    "require_length",
    "require_sizes",
    "resource_of",
    "settle",
    "span",
    "text_at",
    "unavailable",
    "unless_empty",
    "write_back",
    "wrong_length",
]
