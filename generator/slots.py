"""The named slots that a parameter fills in its wrapper."""

from __future__ import annotations

from dataclasses import dataclass, field

from cubind.generator import conversions

ADDRESS = "uint64_t"
"""C is given every pointer as an integer."""


def local(name: str) -> str:
    """Return a parameter's name in Python, clear of keywords and of the keyword `out`."""
    return f"{name}_" if name == "out" else conversions.identifier(name)


@dataclass
class Slots:
    """What one parameter adds to its wrapper. The lists are lines, run in the order given here."""

    argument: str
    """What C receives."""
    c_type: str = ADDRESS
    annotation: str | None = None
    """Its type in the signature, if it is there."""
    keyword: str | None = None
    """Its declaration, if it can only be given by keyword."""
    accepts_out: str | None = None
    """The type of the caller's own struct that can receive it."""
    constants: list[str] = field(default_factory=list)
    """Definitions for the module."""
    convert: list[str] = field(default_factory=list)
    measure: list[str] = field(default_factory=list)
    """Work out counts, after every argument has been converted."""
    count: list[str] = field(default_factory=list)
    memory: list[str] = field(default_factory=list)
    """Convert memory, now that the counts which give its extent are known."""
    probe: str | None = None
    """What C receives instead in the call that only asks for a count."""
    check: list[str] = field(default_factory=list)
    claim: list[str] = field(default_factory=list)
    """The last step before the call."""
    settle: list[str] = field(default_factory=list)
    """After the call, whatever its status."""
    details: dict[str, str] = field(default_factory=dict)
    """What the exception carries."""
    collect: list[str] = field(default_factory=list)
    """After a call that succeeded."""
    things: str | None = None
    """The arguments that name what CUDA may go on using."""
    written: bool = False
    """Whether it may write to them, or to what they keep."""
    result: str | None = None
    """Its type as a result, if it is one. The value is left in a variable of its name."""
    value: str | None = None
    """The expression for its result, if that is not the variable."""


def indent(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]
