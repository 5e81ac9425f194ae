"""The palette. Every colour that carries text has a contrast of at least 4.5 on the page's palest tint."""

INK = "#1c2126"
MUTED = "#59626b"
GUIDE = "#8b949c"
GRID = "#e4e7ea"
DOT = "#434d57"
MARKED = "#b84a00"
# After Okabe and Ito, darkened to serve for labels too. Past six, the series are dashed.
SERIES = ("#0065a3", "#b84a00", "#a04a7e", "#00785a", "#8a6500", "#1c2126")

_CONTRAST_ON_WHITE = 5.0


def readable(colour: str) -> str:
    """The colour, darkened until it can be read as text."""
    channels = list(bytes.fromhex(colour[1:]))
    while 1.05 / (_luminance(channels) + 0.05) < _CONTRAST_ON_WHITE:
        channels = [int(channel * 0.97) for channel in channels]
    return "#" + bytes(channels).hex()


def tint(colour: str, strength: float) -> str:
    """The colour mixed with white."""
    return "#" + bytes(round(255 - strength * (255 - channel)) for channel in bytes.fromhex(colour[1:])).hex()


def _luminance(channels: list[int]) -> float:
    """As WCAG 2 defines it."""
    shares = (channel / 255 for channel in channels)
    red, green, blue = (share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
