"""The extents of the arrays of cuDNN's graph neural network calls."""

from __future__ import annotations

from cubind._support.cudnn_rules import dnn_type
from cubind._support.elements import item_size, require_element
from cubind._support.pointers import Pointer
from cubind._typing import Any


def gnn_index(graph: Any) -> str | None:
    return dnn_type(graph.idxType)


def gnn_graph_fits(graph: Any, where: str) -> None:
    index = gnn_index(graph)
    lengths = dict.fromkeys(("cscIndices", "mapCscToCoo", "mapRevToCoo"), graph.nIndices)
    lengths |= {"cscOffsets": graph.nDstNodes + 1, "cscRevOffsets": graph.nSrcNodes + 1}
    for name, length in lengths.items():
        if pointer := getattr(graph, name):
            require_element(getattr(pointer, "_typestr", None), index, f"{where}.{name}")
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
