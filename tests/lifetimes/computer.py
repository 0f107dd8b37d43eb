"""A simulated driver whose memory has contents, and whose kernels are Python functions.

Work runs as late as it legally can, so a missing wait shows as a wrong value.
"""

import struct

import numpy as np

from cubind import driver as cu
from cubind.driver.raw import ffi as c
from tests.lifetimes.machine import INVALID_VALUE, ffi
from tests.lifetimes.simulator import Driver

POISON = 0xEE
_ON_DEVICE = range(1 << 44, 1 << 46)
TOTAL_BYTES = 1 << 34


def mix(target, source, salt):
    """What the kernel `mix` does. Swapping any two of its launches changes the result."""
    target[...] = target * np.uint32(31) + source + np.uint32(salt)


_MIX = ffi.new("char[]", b"_Z3mixPjPKjjj")
"""mix(unsigned *target, const unsigned *source, unsigned count, unsigned salt)"""
_MIX_FORMATS = "QQII"


def load_mix(device):
    return device.load(b"any module has this one kernel").kernel("mix")


class Computer(Driver):
    def __init__(self):
        super().__init__()
        self.contents = {}
        self.uploaded_bytes = 0

    def cuDeviceGetAttribute(self, cell, attribute, device):
        cell[0] = attribute == cu.CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED

    def cuDeviceTotalMem(self, cell, device):
        cell[0] = TOTAL_BYTES

    def cuMemPoolCreate(self, cell, properties):
        self.create("pool", cell).device = c.cast("CUmemPoolProps *", properties).location.id

    def cuMemPoolGetAttribute(self, pool, attribute, cell):
        if attribute == cu.CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT:
            cell[0] = sum(len(thing.detail) for thing in self.live("ordered"))

    def cuMemPoolDestroy(self, address):
        self.destroy(self.find(address, "pool"))

    def cuMemAllocFromPoolAsync(self, cell, size, pool, stream):
        self.cuMemAllocAsync(cell, size, stream)
        memory = self.things[ffi.cast("uint64_t *", cell)[0]]
        memory.device = self.find(pool, "pool").device
        # Whatever is written before the stream gets here is lost.
        self.submit(stream, [], lambda: self.contents.pop(memory, None))

    def bytes_at(self, address, size):
        """Return the memory that is at an address now, as a NumPy array."""
        for thing in self.memory(address):
            if thing.kind in ("device", "ordered"):
                start = address - thing.address
                if start + size > len(thing.detail):
                    self.faults.append("work went past the end of an allocation")
                if thing not in self.contents:
                    self.contents[thing] = np.full(len(thing.detail), POISON, "u1")
                return self.contents[thing][start : start + size]
        if int(address) in _ON_DEVICE:  # device memory that is gone
            return np.full(size, POISON, "u1")
        return np.frombuffer(ffi.buffer(ffi.cast("char *", address), size), "u1")

    def destroy(self, thing):
        self.contents.pop(thing, None)
        super().destroy(thing)

    def _reachable(self, stream, *addresses):
        """A pool's memory is accessible only from its own device."""
        found = [thing for address in addresses for thing in self.memory(address)]
        for thing in found:
            if thing.kind == "ordered" and thing.device != self.stream(stream).device:
                self.fault("a pool's memory was used from another device")
        return found

    def _of_context(self, address, context):
        """The peer functions are told the context of each side."""
        found, named = self.memory(address), self.find(context, "context")
        for thing in found:
            if thing.device != named.device or thing.context not in (None, named):
                self.fault("a peer copy named the wrong context")
        return found

    def _copy(self, stream, uses, pairs, size):
        self.uploaded_bytes += sum(size for _, source in pairs if int(source) not in _ON_DEVICE)

        def action():
            for target, source in pairs:
                self.bytes_at(target, size)[...] = self.bytes_at(source, size)

        return self.submit(stream, uses, action)

    def cuMemcpyAsync(self, target, source, size, stream):
        self._copy(stream, self._reachable(stream, target, source), [(target, source)], size)

    cuMemcpyHtoDAsync = cuMemcpyDtoHAsync = cuMemcpyDtoDAsync = cuMemcpyAsync

    def cuMemcpyHtoD(self, target, source, size):
        self.cuMemcpyHtoDAsync(target, source, size, 0)
        self.cuStreamSynchronize(0)

    def cuMemcpyDtoH(self, target, source, size):
        self.cuMemcpyAsync(target, source, size, 0)
        self.cuStreamSynchronize(0)

    def cuMemcpyPeerAsync(self, target, target_context, source, source_context, size, stream):
        uses = self._of_context(target, target_context) + self._of_context(source, source_context)
        self._copy(stream, uses, [(target, source)], size)

    def _rows(self, box):
        return [
            (
                box.dstDevice + (z * box.dstHeight + y) * box.dstPitch,
                box.srcDevice + (z * box.srcHeight + y) * box.srcPitch,
            )
            for z in range(box.Depth)
            for y in range(box.Height)
        ]

    def cuMemcpy3DAsync(self, given, stream):
        box = c.cast("CUDA_MEMCPY3D *", given)
        uses = self._reachable(stream, box.dstDevice, box.srcDevice)
        self._copy(stream, uses, self._rows(box), box.WidthInBytes)

    def cuMemcpy3DPeerAsync(self, given, stream):
        box = c.cast("CUDA_MEMCPY3D_PEER *", given)
        uses = self._of_context(box.dstDevice, int(c.cast("uintptr_t", box.dstContext)))
        uses += self._of_context(box.srcDevice, int(c.cast("uintptr_t", box.srcContext)))
        self._copy(stream, uses, self._rows(box), box.WidthInBytes)

    def _memset(self, target, value, count, stream, dtype):
        size = np.dtype(dtype).itemsize
        if target % size:
            self.fault("a memset was not aligned")

        def action():
            self.bytes_at(target, count * size).view(dtype)[...] = value

        self.submit(stream, self._reachable(stream, target), action)

    def cuMemsetD8Async(self, *arguments):
        self._memset(*arguments, "u1")

    def cuMemsetD16Async(self, *arguments):
        self._memset(*arguments, "u2")

    def cuMemsetD32Async(self, *arguments):
        self._memset(*arguments, "u4")

    def cuModuleLoadDataEx(self, cell, *_):
        self.cuModuleLoadData(cell, None)

    def cuModuleGetFunctionCount(self, cell, module):
        cell[0] = 1

    def cuModuleEnumerateFunctions(self, cells, count, module):
        ffi.cast("uint64_t *", cells)[0] = module + 1

    def cuFuncGetName(self, cell, function):
        cell[0] = int(ffi.cast("uintptr_t", _MIX))

    def cuFuncGetAttribute(self, cell, attribute, function):
        cell[0] = 1024

    def cuFuncGetParamInfo(self, function, index, offset, size):
        if index >= len(_MIX_FORMATS):
            return INVALID_VALUE
        size[0] = struct.calcsize(_MIX_FORMATS[index])

    def cuLaunchKernelEx(self, config, function, parameters, extra):
        stream = c.cast("CUlaunchConfig *", config).hStream
        self._launch(function, int(c.cast("uintptr_t", stream)), parameters)

    def cuLaunchKernel(self, function, *arguments):
        self._launch(function, *arguments[7:9])

    def _launch(self, function, stream, parameters):
        table = ffi.cast("char **", parameters)
        target, source, count, salt = (
            struct.unpack(code, ffi.buffer(table[index], struct.calcsize(code)))[0]
            for index, code in enumerate(_MIX_FORMATS)
        )

        def action():
            mix(*(self.bytes_at(at, 4 * count).view("u4") for at in (target, source)), salt)

        uses = [self.find(function - 1, "module"), *self._reachable(stream, target, source)]
        self.submit(stream, uses, action)
