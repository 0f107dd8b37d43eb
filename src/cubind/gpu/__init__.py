"""Compile CUDA C++ and run it on arrays, with each argument checked against its real C type."""

from cubind.gpu.array import Array
from cubind.gpu.device import Device, devices
from cubind.gpu.kernel import Kernel
from cubind.gpu.module import Module
from cubind.gpu.streams import Event, Graph, Stream

__all__ = ["Array", "Device", "Event", "Graph", "Kernel", "Module", "Stream", "devices"]
