"""No function of cuSOLVER or cuSPARSE takes a workspace without checking it.

A docstring states what its wrapper checks, and the conformance tests hold the wrapper to that.
"""

import inspect
import re
from importlib import import_module, resources

import pytest

LIBRARIES = ["cubind.cusolver", "cubind.cusparse"]

REMEMBERED = re.compile(
    r"cusolverSp.csrqrsvBatched|cusparse(SpMMOp|SpGEAM|SpGEMM_compute|.csru2csr|.csr2csru)"
)
"""Their size comes from an earlier stage that cannot be repeated, so a rule checks it."""


def is_query(name):
    return bool(re.search("_bufferSize|BufferInfo", name))


def is_workspace(parameter):
    named = re.search("work|buffer", parameter, re.IGNORECASE)
    return bool(named) and not re.search("Size|InBytes|Ltoir|^[lLr]work", parameter)


def functions(package):
    module = import_module(package)
    found = {name: getattr(module, name) for name in module.__all__}
    return {name: value for name, value in found.items() if inspect.isfunction(value)}


def query_of(function, parameter):
    """Return the name of the size query that a parameter is checked against, if any."""
    text = " ".join(function.__doc__.split())
    found = re.search(rf" {parameter}: [^:]*at least the \w+ of (\w+)", text)
    return found and found[1]


def workspaces(package):
    return [
        (name, parameter, query_of(function, parameter))
        for name, function in functions(package).items()
        for parameter in inspect.signature(function).parameters
        if is_workspace(parameter) and not is_query(name)
    ]


@pytest.mark.parametrize("package", LIBRARIES)
def test_every_workspace_is_checked(package):
    listing = (resources.files(package) / "listing.txt").read_text()
    found, unchecked = workspaces(package), []
    for name, parameter, query in found:
        rule = rf"^function {name} .*before the call: \w+\({parameter}, "
        if not (query or (REMEMBERED.fullmatch(name) and re.search(rule, listing, re.MULTILINE))):
            unchecked.append(f"{name}({parameter})")
    assert len(found) > 100
    assert unchecked == []


@pytest.mark.parametrize("package", LIBRARIES)
def test_every_size_query_serves_a_check(package):
    """This finds a workspace whose name the test above does not know."""
    asked = {query for _, _, query in workspaces(package)}
    asked |= {f"{query}Ext" for query in asked}  # the same answer, as a size_t
    unused = [name for name in functions(package) if is_query(name) and name not in asked]
    # `sytri` is not bound, and the other two serve the remembered.
    assert [name for name in unused if not re.search("sytri|csrqr|csru2csr", name)] == []


@pytest.mark.parametrize("package", LIBRARIES)
def test_a_workspace_is_checked_in_its_own_precision(package):
    for name, _, query in workspaces(package):
        if query and (
            typed := re.match(r"cusolverDn[SDCZ]+|cusparse[SDCZ](?=csr|bsr|g|pru)", name)
        ):
            assert query.startswith(typed[0]), name
