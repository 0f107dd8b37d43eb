"""Call cuSOLVER's dense functions, each with the workspace that it asks for."""

import numpy as np

from cubind import driver as cu
from tests.gpu.cublas.operands import matrix
from tests.gpu.cusparse.operands import Caller, integers, workspace

VECTORS = 1
ALL, SOME, NONE = b"ASN"


def with_ld(values):
    """Return a matrix and its leading dimension."""
    operand = matrix(values)
    return operand, operand.step


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


class Dense(Caller):
    def hermitian(self, *shape):
        """Return positive definite matrices."""
        a = self.random(*shape)
        return (a + adjoint(a)) / 4 + 3 * np.eye(shape[-1], dtype=self.dtype)

    def empty(self, rows, columns):
        return with_ld(np.zeros((rows, columns), self.dtype))

    def checked(self, name, *arguments, tail=(), infos=1):
        """Call a function whose `info` follows `arguments`, and see that it reports success."""
        info = integers([-99] * infos)
        result = self(name, *arguments, info, *tail)
        assert not info.read().any()
        return result

    def run(self, name, *arguments, query=None, tail=(), infos=1):
        """Likewise, with `work` and `lwork` before `info`."""
        size = self.ask(f"{name}_bufferSize", *(query or arguments), *tail)
        return self.checked(name, *arguments, *self.work(size), tail=tail, infos=infos)

    def work(self, size):
        return cu.cuMemAlloc(max(size, 1) * self.dtype.itemsize), size

    def workspaces(self, name, *arguments):
        """Return the four arguments that the 64-bit functions take."""
        on_device, on_host = self.ask(f"{name}_bufferSize", *arguments)
        return workspace(on_device), on_device, bytearray(on_host) or None, on_host

    def run_64(self, name, *arguments, query=None, tail=(), infos=1):
        spaces = self.workspaces(name, *(query or arguments), *tail)
        return self.checked(name, *arguments, *spaces, tail=tail, infos=infos)
