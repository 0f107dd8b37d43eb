import pytest

from cubind import driver as cu
from cubind import nccl


@pytest.fixture(scope="session", autouse=True)
def loopback_only():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in [("SOCKET_IFNAME", "lo"), ("IB_DISABLE", "1"), ("RAS_ENABLE", "0")]:
            patch.setenv(f"NCCL_{name}", value)
        yield


@pytest.fixture(scope="session")
def comm(primary, loopback_only):
    """One rank, so that each collective copies its input."""
    cu.cuCtxSetCurrent(primary)
    with nccl.ncclCommInitRank(1, nccl.ncclGetUniqueId(), 0) as made:
        yield made
