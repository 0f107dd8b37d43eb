"""Print what the driver says about each GPU."""

import uuid

from cubind import driver as cu

cu.cuInit()
version = cu.cuDriverGetVersion()
print(f"Bindings for {cu.RELEASE}, driver for CUDA {version // 1000}.{version % 1000 // 10}")

for ordinal in range(cu.cuDeviceGetCount()):
    device = cu.cuDeviceGet(ordinal)
    bus = cu.cuDeviceGetPCIBusId(device)
    major = cu.cuDeviceGetAttribute(cu.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device)
    minor = cu.cuDeviceGetAttribute(cu.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device)
    processors = cu.cuDeviceGetAttribute(cu.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device)
    with cu.cuDevicePrimaryCtxRetain(device) as context:
        cu.cuCtxPushCurrent(context)
        memory = cu.cuMemGetInfo()
        cu.cuCtxPopCurrent()

    assert cu.cuDeviceGetByPCIBusId(bus) == device
    assert 0 < memory.free <= memory.total == cu.cuDeviceTotalMem(device)

    print(f"\nDevice {ordinal}: {cu.cuDeviceGetName(device)}")
    print(f"  UUID                GPU-{uuid.UUID(bytes=bytes(cu.cuDeviceGetUuid(device)))}")
    print(f"  PCI bus             {bus}")
    print(f"  Compute capability  {major}.{minor}")
    print(f"  Multiprocessors     {processors}")
    print(f"  Memory              {memory.free >> 20} of {memory.total >> 20} MiB free")
