"""A table's caption, for the formats that no template makes."""

from regreport.render.abridge import abridge
from regreport.render.tables import SetTable


def whole_caption(table: SetTable) -> str:
    """It says so if rows are left out."""
    caption, shown = abridge(table.caption), len(table.rows)
    if shown == table.all_rows:
        return caption
    return f"{caption} The first {shown} of {table.all_rows:,} rows are shown; the csv format has them all."
