"""The values of the plotted rows, for a reader who chooses one."""

from regreport.data.frame import Frame, Labels
from regreport.describe import phrases
from regreport.design.evaluate import values
from regreport.design.syntax import Node
from regreport.diagnostics.plotted import Plotted
from regreport.document import RowValues
from regreport.model.study import Study

MOST_COLUMNS = 12


def texts(study: Study, node: Node, frame: Frame) -> list[str]:
    column = values(node, frame)
    if isinstance(column, Labels):
        return [text or "" for text in column.texts()]
    if study.plan.kind(node) == "date":
        return [phrases.value(study, node, own) for own in column.tolist()]
    return [f"{own:,.7g}".replace("-", "−") for own in column.tolist()]


def row_values(study: Study, plotted: Plotted) -> RowValues:
    nodes = list(dict.fromkeys([study.scale.base, *study.plan.declared.inputs()]))[:MOST_COLUMNS]
    heads = [phrases.own_response(study), *(phrases.label(study, node) for node in nodes[1:])]
    columns = [texts(study, node, plotted.frame) for node in nodes]
    return RowValues(heads, dict(zip(plotted.ids, zip(*columns, strict=True), strict=True)))
