"""Lifetime rules that a spec names under `before`, `after` and `around`.

Each takes the converted arguments that the spec lists. Those that run before the call also take
the function's name, for their error messages.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from weakref import ref

from cubind._support import contexts, disposal, graphs, streams
from cubind._support.blocks import Block, ffi
from cubind._support.handles import Handle
from cubind._support.lanes import holding
from cubind._support.memory import origin
from cubind._support.numbers import UINT64
from cubind._support.pointers import CUdeviceptr, Pointer, Registration
from cubind._support.resources import UNKNOWN, Resource, pinned, sheltered
from cubind._support.shared import ContextHandle, refuse_if_viewed
from cubind._support.state import cuda
from cubind._typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cubind._support.callbacks import Callback

_MOVE = 1
_REGISTER_READ_ONLY = 8


def waited() -> None:
    """Queued work has finished, so some of what it held can go."""
    disposal.tidy_all()


def event_waited() -> None:
    disposal.tidy()


def stream_waited(stream: Handle) -> None:
    if holding or disposal.ready:
        disposal.tidy(stream._resource.timeline.resolve())


def shareable(memory: Pointer, where: str) -> None:
    """CUDA refuses these with a bare "invalid argument"."""
    resource = memory._resource
    if resource.home:
        raise ValueError(
            f"{where} cannot share memory from a stream-ordered pool, which a gpu.Array's is too. "
            "Copy it to memory from cuMemAlloc, or share a pool with cuMemPoolExportPointer"
        )
    if resource.mappings is not None:
        raise ValueError(
            f"{where} cannot share mapped memory: export it with cuMemExportToShareableHandle"
        )
    if resource.host_visible:
        raise ValueError(f"{where} cannot share pinned or managed memory")


def exported(handle: Handle) -> None:
    """Another process can now use it."""
    handle._resource.escape()


@contextmanager
def resetting_primary(device: int, where: str) -> Iterator[None]:
    refuse_if_viewed(contexts.primary_context(device), where)
    with disposal.ending_contexts():
        yield


@contextmanager
def releasing_primary(device: int, where: str) -> Iterator[None]:
    resource = ContextHandle.primary(device)
    if resource is None or resource.references <= 1:
        refuse_if_viewed(contexts.primary_context(device), where)
    with disposal.ending_contexts():
        yield
    if resource:
        with cuda.lock:
            resource.references -= resource.references > 0
        resource.after_release()


_current_pools: dict[object, Resource] = {}


def device_pool_set(device: int, pool: Handle) -> None:
    _current_pools[device] = pool._resource


def location_pool_set(location: Any, kind: int, pool: Handle) -> None:
    _current_pools[bytes(location), kind] = pool._resource


def measuring_memory(where: str) -> None:
    disposal.empty_caches()


def measured(pointer: Pointer) -> None:
    """Ask for the size of memory that another process allocated."""
    base = ffi.new(UINT64.cell)
    size = ffi.new(UINT64.cell)
    if pointer and not cuda.lib.cuMemGetAddressRange_v2(base, size, pointer._address) and size[0]:
        pointer._nbytes = pointer._resource.nbytes = base[0] + size[0] - pointer._address


def loaded_in_context(handle: Handle) -> None:
    """A library outlives contexts, but what it loaded into one does not."""
    if handle:
        handle._resource.settle_in(None, contexts.context_at())


def launched_on_each(launches: Block) -> None:
    size = len(launches.data) // max(launches.count, 1)
    for index in range(launches.count):
        things = launches.targets(index * size, size)
        stream = next((thing for thing in things if isinstance(thing, streams.Stream)), None)
        streams.lane_of(stream).use(*things)


def unmapped_graphics(resources: Block) -> None:
    """What a mapping gave out is valid only until it ends."""
    for handle in resources.targets():
        for part in handle._resource.offspring():
            part.vanish()


def registering(buffer: Pointer, flags: int, where: str) -> None:
    if buffer._readonly and not flags & _REGISTER_READ_ONLY:
        raise TypeError(f"{where}(p) is read-only, so it needs CU_MEMHOSTREGISTER_READ_ONLY")


def registered(buffer: Pointer, nbytes: int) -> None:
    resource = Resource(Registration, buffer._address)
    resource.nbytes, resource.host_visible = nbytes, True
    resource.settle_in(None, contexts.context_at())
    resource.keep("buffer", [buffer])


@contextmanager
def unregistering(buffer: Pointer, where: str) -> Iterator[None]:
    resource = Registration._lookup(buffer._address)
    if resource:
        resource.refuse_if_viewed(where)
        for lane in {*resource.used_by(), *holding}:
            lane.wait()
    yield
    if resource:
        resource.vanish()


def device_view(mapped: Pointer, buffer: Pointer) -> None:
    """A mapped pointer has the extent of the host memory, and is viewable if it is the same."""
    mapped._nbytes = buffer._nbytes
    home = origin(buffer)
    if home is None:
        mapped._resource, mapped._source = buffer._resource, buffer._source
    elif home.nbytes != UNKNOWN:
        mapped._nbytes = min(buffer._nbytes, home.address + home.nbytes - buffer._address)


def reserved(reservation: Pointer) -> None:
    if reservation:
        reservation._resource.mappings, reservation._resource.host_access = {}, {}


def _reservations(start: Pointer, nbytes: int) -> Iterator[Resource]:
    """Yield the adjacent reservations that a range touches."""
    resource: Resource | None = start._resource
    if resource is not None and resource.mappings is None:  # a raw address
        resource = CUdeviceptr._containing(start._address)
    while resource and resource.mappings is not None and resource.address < start._address + nbytes:
        if resource.address + resource.nbytes > start._address:
            yield resource
        resource = CUdeviceptr._lookup(resource.address + resource.nbytes)


def mapped(start: Pointer, nbytes: int) -> None:
    for index, reservation in enumerate(_reservations(start, nbytes)):
        if index == 0 and reservation.mappings is not None:
            reservation.mappings[start._address] = nbytes
        pinned.add(reservation)


def _mappings_in(reservation: Resource, start: Pointer, nbytes: int) -> list[int]:
    return [at for at in reservation.mappings or () if 0 <= at - start._address < nbytes]


def _refuse_if_mappings_viewed(start: Pointer, nbytes: int, where: str) -> None:
    """The host must not lose access to memory under a view."""
    for reservation in _reservations(start, nbytes):
        if any(0 <= at - start._address < nbytes for at in reservation.host_access or ()):
            reservation.refuse_if_viewed(where)


@contextmanager
def setting_access(start: Pointer, nbytes: int, given: Block, where: str) -> Iterator[None]:
    """Note the host's own access, which `view` needs."""
    from cubind import driver as cu

    on_host = cu.CU_MEM_LOCATION_TYPE_HOST, cu.CU_MEM_LOCATION_TYPE_HOST_NUMA
    descriptions = [
        cu.CUmemAccessDesc._kind.load(given, index * cu.CUmemAccessDesc._size)
        for index in range(given.count)
    ]
    flags = [each.flags for each in descriptions if each.location.type in on_host]
    writable = cu.CU_MEM_ACCESS_FLAGS_PROT_READWRITE in flags[-1:]
    if flags and not writable:
        _refuse_if_mappings_viewed(start, nbytes, where)
    yield
    for reservation in _reservations(start, nbytes) if flags else ():
        assert reservation.host_access is not None
        for address in _mappings_in(reservation, start, nbytes):
            reservation.host_access[address] = writable
            if flags[-1] == cu.CU_MEM_ACCESS_FLAGS_PROT_NONE:
                del reservation.host_access[address]


@contextmanager
def unmapping(start: Pointer, nbytes: int, where: str) -> Iterator[None]:
    _refuse_if_mappings_viewed(start, nbytes, where)
    reservations = list(_reservations(start, nbytes))
    for resource in (start._resource, *reservations):
        for lane in resource.used_by():
            lane.wait()
    yield
    for reservation in reservations:
        mappings, address = reservation.mappings or {}, start._address
        if address not in mappings:
            address = min((at for at in mappings if at > address), default=address)
        while address in mappings and address < start._address + nbytes:
            (reservation.host_access or {}).pop(address, None)
            address += mappings.pop(address)
        if not mappings and not reservation.escaped:
            pinned.discard(reservation)


def may_join_capture(stream: Handle, where: str) -> None:
    if graphs.captures:
        stream._resource.timeline.resolve().idle()  # earlier work cannot be marked later
    streams.expect_capture(stream)


@contextmanager
def beginning_capture(stream: Handle, graph: Handle | None, where: str) -> Iterator[None]:
    with streams.about_to_capture(stream):
        yield
    graphs.began(stream, graph)


@contextmanager
def beginning_recapture(
    stream: Handle, graph: Handle, callback: Callback, where: str
) -> Iterator[None]:
    with beginning_capture(stream, graph, where):
        yield
    graphs.loosen(graph)
    graphs.note_callback(stream, callback)


@contextmanager
def ending_capture(stream: Handle, where: str) -> Iterator[None]:
    capture = graphs.capture_of(stream._address)
    try:
        yield
    finally:
        if graphs.capture_of(stream._address) is None:
            graphs.ended(stream, capture)
            disposal.tidy_all()


def launching_graph(executable: Handle, stream: Handle, where: str) -> None:
    graphs.verify(executable, stream, where)


def copied_graph(copy: Handle, graph: Handle) -> None:
    graphs.inherit(copy, graph)


def toggled_node(executable: Handle) -> None:
    graphs.loosen(executable)


def allocation_node_added(parameters: Any) -> None:
    """The address belongs to every launch of the graph, and can outlive the graph."""
    if pointer := parameters.dptr:
        pointer._resource = resource = Resource(CUdeviceptr, pointer._address)
        pointer._nbytes = resource.nbytes = parameters.bytesize
        resource.reusable = True


def node_added(node: Handle, parameters: Any) -> None:
    members = parameters._values()
    if "alloc" in members:
        allocation_node_added(members["alloc"])
    elif "graph" in members and members["graph"].ownership == _MOVE:
        child = members["graph"].graph
        resource, child._owns = child._resource, None
        resource.references, resource.release, resource.kept = 0, None, None
        sheltered.pop(id(resource), None)
        resource.settle_in(node._resource)
        graphs.loosen(node)  # the child's nodes are not known by their own keys here


def object_created(handle: Handle, references: int, destructor: Callback) -> None:
    if not handle:
        return
    resource, function = ref(handle._resource), destructor.function

    def destroy() -> None:
        if gone := resource():
            gone.references = 0
            gone.retire()
        if function:
            function()

    destructor.function = destroy
    object_retained(handle, references - 1)


def object_retained(handle: Handle, references: int) -> None:
    if handle._resource.release:
        with cuda.lock:
            handle._resource.references += references


@contextmanager
def releasing_object(handle: Handle, references: int, where: str) -> Iterator[None]:
    resource = handle._resource
    if resource.release and not resource.escaped and references > resource.references:
        raise ValueError(
            f"{where}: {references} reference(s) given up, but {resource.references} held"
        )
    given = min(references, resource.references)
    object_retained(handle, -given)
    try:
        yield
    except BaseException:
        object_retained(handle, given)
        raise


@contextmanager
def moving_object(handle: Handle, references: int, flags: int, where: str) -> Iterator[None]:
    with releasing_object(handle, references if flags & _MOVE else 0, where):
        yield
