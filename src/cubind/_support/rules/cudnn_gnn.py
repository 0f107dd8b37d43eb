"""The extents of the arrays of cuDNN's graph neural network calls."""

from __future__ import annotations

from typing import Any

from cubind._support.core.pointers import Pointer
from cubind._support.memory.arrays import typestr_in
from cubind._support.memory.elements import require_element
from cubind._support.memory.typestrs import item_size
from cubind._support.rules.cudnn import dnn_type


def gnn_index(graph: Any) -> str | None:
    return dnn_type(graph.idxType)


def gnn_graph_fits(graph: Any, where: str) -> None:
    index = gnn_index(graph)
    lengths = dict.fromkeys(("cscIndices", "mapCscToCoo", "mapRevToCoo"), graph.nIndices)
    lengths |= {"cscOffsets": graph.nDstNodes + 1, "cscRevOffsets": graph.nSrcNodes + 1}
    for name, length in lengths.items():
        if pointer := getattr(graph, name):
            require_element(typestr_in(pointer), index, f"{where}.{name}")
            pointer._require(length * item_size(index), f"{where}.{name}")


def gnn_row(*widths: int) -> int:
    return sum(widths)


def gnn_sources(graph: Any, *widths: int) -> int:
    return int(graph.nSrcNodes) * sum(widths)


def gnn_destinations(graph: Any, *widths: int) -> int:
    return int(graph.nDstNodes) * sum(widths)


def gnn_edges(graph: Any, *widths: int) -> int:
    return int(graph.nIndices) * sum(widths)


def gnn_heads(graph: Any, params: Any, width: int) -> int:
    """The heads' outputs side by side, or their mean."""
    averaged = 1 if params.concatHeads else max(params.numHeads, 1)
    return gnn_destinations(graph, width // averaged)


def gnn_scores(graph: Any, params: Any, regions: int, weights: Pointer | None = None) -> int:
    """Weighted scores need one more region, for the unweighted ones."""
    return gnn_edges(graph, params.numHeads) * (regions + bool(weights))


def gnn_bases(
    graph: Any, weights: Pointer, edge_types: int, bases: int, own: bool, width: int
) -> int:
    return gnn_destinations(graph, width) * ((bases if weights else edge_types) + own)
