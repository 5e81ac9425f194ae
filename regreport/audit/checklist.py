"""What `verify` found."""

from dataclasses import dataclass, field

MOST_LISTED = 8


@dataclass
class Checklist:
    confirmed: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)

    def add_differences(self, found: list[str]) -> None:
        found = [line for line in found if line not in self.differences]
        self.differences += found[:MOST_LISTED]
        if len(found) > MOST_LISTED:
            self.differences.append(f"... and {len(found) - MOST_LISTED:,} more.")

    def lines(self) -> list[str]:
        """One line each, so that no text from the run can pose as a result."""
        marked = {"ok": self.confirmed, "unchecked": self.unchecked, "DIFFERS": self.differences}
        return [f"{mark:9} {' '.join(line.split())}" for mark, lines in marked.items() for line in lines]
