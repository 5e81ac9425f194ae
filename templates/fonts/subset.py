"""Rebuild the fonts in this folder: `python subset.py FOLDER`.

FOLDER holds, unpacked, Adobe's npm packages source-sans 3.52.0, source-serif 4.5.1 and source-code-pro 2.42.0.
Every HTML report embeds the fonts, so they are cut down. The licence reserves the name "Source" for unchanged fonts.
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

LATIN = "20-7E,A0-17F,218-21B,2010-2027,2030,2032,2033,20AC"
GREEK_AND_CYRILLIC = "384-3CE,400-45F,490,491"
MATHEMATICS = "302,2070-2089,2122,2190-2193,2202,2206,2211,2212,221A,221E,2248,2260,2264,2265"
TEXT = f"{LATIN},{GREEK_AND_CYRILLIC},{MATHEMATICS}"
FONTS = {
    "sans.ttf": ("SourceSans3-Regular.ttf", "Regreport Sans", "Regular", TEXT),
    "sans-bold.ttf": ("SourceSans3-Semibold.ttf", "Regreport Sans", "Semibold", TEXT),
    "serif.ttf": ("SourceSerif4-Regular.ttf", "Regreport Serif", "Regular", TEXT),
    "mono.ttf": ("SourceCodePro-Regular.ttf", "Regreport Mono", "Regular", f"{LATIN},{GREEK_AND_CYRILLIC}"),
}

for name, (source, family, style, characters) in FONTS.items():
    font = TTFont(next(Path(sys.argv[1]).rglob(source)), recalcTimestamp=False)
    options = subset.Options(hinting=False, layout_features=["kern", "mark"], name_IDs=[0, 13, 14])
    options.notdef_outline = True
    cutter = subset.Subsetter(options)
    cutter.populate(unicodes=subset.parse_unicodes(characters))
    cutter.subset(font)
    full_name = f"{family} {style}"
    for name_id, text in {1: family, 2: style, 4: full_name, 6: full_name.replace(" ", "")}.items():
        font["name"].setName(text, name_id, 3, 1, 0x409)
    font.save(Path(__file__).with_name(name))
