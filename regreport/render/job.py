"""What a format's writer is given."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from regreport.render.look import Look
from regreport.render.numbered import NumberedReport
from regreport.render.page import Page, set_page


@dataclass(frozen=True)
class Job:
    numbered: NumberedReport
    look: Look
    attachments: Mapping[str, bytes]
    for_phones: bool

    @cached_property
    def page(self) -> Page:
        """For the formats that templates make. They share it, so each figure is drawn once."""
        return set_page(self.numbered, self.look, self.for_phones)
