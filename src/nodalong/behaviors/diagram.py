"""Drawing trees and state machines as Mermaid, DOT or SVG. None of them needs Graphviz."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Literal, NamedTuple, TypeAlias

from nodalong.behaviors.interpreter.chart import Chart

Format: TypeAlias = Literal["mermaid", "dot", "svg"]

_LETTER, _ROW, _INDENT, _MARGIN = 7.3, 28, 24, 16  # Pixels, for 12 px monospace.
_STATE, _LEVEL = 350, 24
_FILLS = {"branch": "#eceff1", "say": "#e3f2fd", "ask": "#fff3cd", "end": "#fde2e2"}
_STYLE = "text{font:12px monospace;fill:#212529}rect{stroke:#868e96}path{fill:none;stroke:#868e96}"
_ARROW = (
    '<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" '
    'orient="auto"><polygon points="0,0 8,4 0,8" fill="#495057"/></marker>'
)


@dataclass(frozen=True)
class Node:
    """A step or a branch. `kind` is the step's, or `branch`."""

    path: str
    kind: str
    label: str
    children: tuple["Node", ...] = ()


class _Diagram(NamedTuple):
    title: str
    labels: list[str]
    edges: list[tuple[int, int, str]]


def draw_trees(title: str, roots: Sequence[Node], form: Format) -> str:
    rows = list(_rows(roots, 0, None, itertools.count()))
    if form == "svg":
        return _tree_svg(title, rows)
    edges = [(parent, i, "") for i, (_, _, parent) in enumerate(rows) if parent is not None]
    return _text([_Diagram(title, [_short(node.label) for node, _, _ in rows], edges)], form)


def draw_charts(charts: Sequence[Chart], form: Format) -> str:
    graphs = list(map(_chart_graph, charts))
    return _charts_svg(graphs) if form == "svg" else _text(graphs, form)


_Row: TypeAlias = tuple[Node, int, int | None]  # With its depth and its parent's row.


def _rows(
    nodes: Sequence[Node], depth: int, parent: int | None, numbers: Iterator[int]
) -> Iterator[_Row]:
    for node in nodes:
        yield node, depth, parent
        yield from _rows(node.children, depth + 1, next(numbers), numbers)


def _chart_graph(chart: Chart) -> _Diagram:
    states = list(dict.fromkeys(state for e in chart.edges for state in (e.source, e.dest)))
    edges = []
    for source, trigger, dest, guard, action in chart.edges:
        label = trigger + (f" [{guard}]" if guard else "") + (f" / {action}" if action else "")
        edges.append((states.index(source), states.index(dest), label))
    return _Diagram(chart.name, states, edges)


def _short(label: str) -> str:
    label = " ".join("".join(c if c.isprintable() else " " for c in label).split())
    return label if len(label) <= 90 else f"{label[:89]}…"


def _text(graphs: Sequence[_Diagram], form: Format) -> str:
    if form == "dot":
        body = [line for number, graph in enumerate(graphs) for line in _dot(number, graph)]
        return "\n".join(["digraph {", "rankdir=LR; node [shape=box];", *body, "}\n"])
    body = [line for number, graph in enumerate(graphs) for line in _mermaid(number, graph)]
    return "\n".join(["flowchart LR", *body, ""])


def _dot(number: int, graph: _Diagram) -> Iterator[str]:
    def label(text: str) -> str:
        return 'label="' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'

    yield f"subgraph cluster_{number} {{ {label(graph.title)};"
    for index, text in enumerate(graph.labels):
        yield f"  n{number}_{index} [{label(text)}];"
    for source, dest, text in graph.edges:
        yield f"  n{number}_{source} -> n{number}_{dest} [{label(text)}];"
    yield "}"


def _mermaid(number: int, graph: _Diagram) -> Iterator[str]:
    def quoted(text: str) -> str:
        return '"' + re.sub(r'["#<>&`|]', lambda found: f"#{ord(found[0])};", text) + '"'

    yield f"subgraph g{number} [{quoted(graph.title)}]"
    for index, text in enumerate(graph.labels):
        yield f"  n{number}_{index}[{quoted(text)}]"
    for source, dest, text in graph.edges:
        yield f"  n{number}_{source} -->{f'|{quoted(text)}|' if text else ''} n{number}_{dest}"
    yield "end"


def _svg(parts: Sequence[str], width: float, height: float) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'style="background:#fff"><style>{_STYLE}</style>{_ARROW}\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


def _box(x: float, y: float, width: float, label: str, fill: str, tip: str) -> str:
    return (
        f'<g><title>{escape(_short(tip))}</title><rect x="{x}" y="{y}" width="{width:.0f}" '
        f'height="22" rx="5" fill="{fill}"/>{_label(x + 8, y + 15, label)}</g>'
    )


def _label(x: float, y: float, text: str, weight: str = "normal") -> str:
    return f'<text x="{x:.0f}" y="{y}" style="font-weight:{weight}">{escape(_short(text))}</text>'


def _tree_svg(title: str, rows: Sequence[_Row]) -> str:
    parts, right = [_label(_MARGIN, _ROW, title, "bold")], 200.0
    for index, (node, depth, parent) in enumerate(rows):
        x, y = _MARGIN + depth * _INDENT, (index + 1.5) * _ROW
        if parent is not None:
            parts.append(f'<path d="M{x - 14} {(parent + 1.5) * _ROW + 22}V{y + 11}H{x}"/>')
        width = len(_short(node.label)) * _LETTER + 16
        parts.append(_box(x, y, width, node.label, _FILLS.get(node.kind, "#fff"), node.path))
        right = max(right, x + width)
    return _svg(parts, right + _MARGIN, (len(rows) + 2) * _ROW)


def _charts_svg(graphs: Sequence[_Diagram]) -> str:
    """States stand in a row, the first one first. Edges go forward above it and back below it."""
    parts, top = [], 0
    for title, states, edges in graphs:
        edges = sorted(edges, key=lambda edge: abs(edge[1] - edge[0]))
        forward, back = [e for e in edges if e[1] > e[0]], [e for e in edges if e[1] <= e[0]]
        y = top + 2 * _ROW + len(forward) * _LEVEL
        parts.append(_label(_MARGIN, top + _ROW, title, "bold"))
        for index, state in enumerate(states):
            parts.append(_box(_MARGIN + index * _STATE, y, 130, state, _FILLS["say"], state))
        parts += [*_arcs(forward, y, -1), *_arcs(back, y + 22, 1)]
        top = y + _ROW + len(back) * _LEVEL
    widest = max(len(graph.labels) for graph in graphs)
    return _svg(parts, widest * _STATE, top + _MARGIN)


def _arcs(edges: Sequence[tuple[int, int, str]], y: int, down: int) -> Iterator[str]:
    for level, (source, dest, label) in enumerate(edges, 1):
        # Higher arcs stand further apart, so that they enclose the lower ones.
        left = _MARGIN + min(source, dest) * _STATE + 125 - 6 * level
        right = _MARGIN + max(source, dest) * _STATE + 5 + 6 * level
        start, end = (left, right) if dest > source else (right, left)
        height = y + down * level * _LEVEL
        yield f'<path d="M{start} {y}V{height}H{end}V{y}" marker-end="url(#arrow)"/>'
        yield _label(min(left, right) + 5, height - 4, label)
