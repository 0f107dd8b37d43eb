"""What generated code calls. It is private: only the generated packages are the API.

Its packages import each other one way: rules, lifetime, kernels, values, memory, core.
"""

from enum import nonmember

import cubind._compiled
from cubind._support.core.blocks import NULL
from cubind._support.core.driver import cuda
from cubind._support.core.handle_kinds import HandleKind
from cubind._support.core.handles import (
    Handle,
    also_named,
    borrow,
    cell_of,
    created,
    expect,
    handle,
    handle_to_release,
    keep,
    own,
    parent_of,
    resource_of,
)
from cubind._support.core.library import Installed, Library, log_from, unavailable
from cubind._support.core.native import bytes_at
from cubind._support.core.numbers import (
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
    member,
    new_cell,
)
from cubind._support.core.peers import SupportsStream
from cubind._support.core.pointers import CUdeviceptr, Pointer, sized
from cubind._support.core.release import Release, reclaim
from cubind._support.core.text import (
    REQUIRED_STRING,
    STRING,
    Bytes,
    Text,
    TextLike,
    decode,
    encode,
    text_at,
)
from cubind._support.kernels.fields import EXTRA, ArgumentsField, extra
from cubind._support.kernels.handles import Function, Kernel, LaunchableKind, arguments, launchable
from cubind._support.lifetime import shutdown
from cubind._support.lifetime.counted import ContextHandle, GreenContext, UserObject
from cubind._support.lifetime.descriptors import Descriptor, remember, stream_of
from cubind._support.lifetime.graphs import Executable, Graph
from cubind._support.lifetime.pools import (
    ALLOCATING,
    OrderedRelease,
    allocated_by,
    expect_ordered,
    or_allocating,
)
from cubind._support.lifetime.streams import Event, Stream
from cubind._support.lifetime.work import claim, order
from cubind._support.memory.batches import Batch
from cubind._support.memory.buffers import HostPointer
from cubind._support.memory.converters import (
    DeviceMemory,
    HostMemory,
    MemoryKind,
    byte_count,
    device,
    either,
    host,
    memory_to_release,
    origin,
    require_bytes,
    span,
)
from cubind._support.memory.elements import typed_device, typed_either, typed_host
from cubind._support.memory.images import image
from cubind._support.memory.scalars import Scalar
from cubind._support.values.arrays import (
    Array,
    ArrayView,
    Reference,
    array,
    output_array,
    regions,
    require_length,
    require_sizes,
    write_back,
)
from cubind._support.values.attributes import Cases, Options, OptionTable, options_of
from cubind._support.values.callbacks import CallbackField, CallbackType, reraise_kept
from cubind._support.values.enums import Choice, Flags, SignedChoice
from cubind._support.values.fields import ArrayField, Field, FieldOf, Union, UnionField
from cubind._support.values.structs import (
    Opaque,
    Struct,
    adopt,
    blank,
    bytes_of,
    check_out,
    deliver,
    from_bytes,
    keep_in,
    kind_of,
    struct,
    targets,
)

shutdown.register()
