"""Every style of the Word file. The text carries no look of its own, so a user's styles can take over."""

from dataclasses import dataclass
from typing import Any

from docx.document import Document

from regreport.render.colours import INK, MUTED, readable, tint
from regreport.render.page import TEXT_WIDTH
from regreport.render.word.markup import parsed

TWIPS = 20  # in a point
TABLE_TYPE_SIZE = 9
_SANS, _SERIF, _MONO = "Calibri", "Cambria", "Consolas"
_GOOD, _AMBER, _RED, _RULE = "#1b6b45", "#8a5a00", "#a8231c", "#cfd4d9"
_VERDICTS = {"Sound": _GOOD, "Review": _AMBER, "Failed": _RED}
_SEVERITIES = {"Serious": _RED, "Caution": _AMBER, "Note": MUTED}
_WORDS_OWN = ("Normal", "Title", "Subtitle", "List Bullet", "Strong")  # the rest of Word's are in small letters
_HEADINGS, _BULLETS = 1, 2  # the lists that Word numbers


@dataclass(frozen=True)
class _Style:
    """Lengths are in points."""

    name: str
    size: float = 10
    font: str = _SANS
    colour: str = INK
    bold: bool = False
    before: float = 0
    after: float = 5
    keeps_with_next: bool = False
    splits: bool = True
    frame: str = ""  # the markup that Word wants before the spacing: numbers, borders, shading and tabs
    place: str = ""  # and after it: indents and outline level


def style_of_status(word: str) -> str:
    """The character style of a verdict, a severity or an outcome."""
    if word in ("pass", "sound", "held"):
        return "Status Good"
    if word in ("warn", "review", "caution", "changed"):
        return "Status Warning"
    return "Status Bad" if word in ("fail", "failed", "serious") else "Status Neutral"


def define_styles(document: Document, accent: str) -> None:
    """In place of those of python-docx's blank document."""
    text_accent = readable(accent)
    styles = document.styles.element
    for style in styles.xpath("w:style[not(@w:default) or @w:type='paragraph']"):
        styles.remove(style)
    paragraphs = [*_text_styles(text_accent), *_page_one_styles(accent, text_accent), *_exhibit_styles(text_accent)]
    characters = {
        "Strong": None,
        "Caption Label": text_accent,
        "Status Good": _GOOD,
        "Status Warning": _AMBER,
        "Status Bad": _RED,
        "Status Neutral": MUTED,
    }
    styles.extend(parsed("".join(map(_paragraph_style, paragraphs))))
    styles.extend(parsed("".join(_character_style(name, colour) for name, colour in characters.items())))
    styles.extend(parsed(_table_styles()))
    numbering: Any = document.part.numbering_part.element
    numbering[:] = parsed(_lists())


def _text_styles(accent: str) -> list[_Style]:
    right_tab = f'<w:tabs><w:tab w:val="right" w:pos="{TEXT_WIDTH * TWIPS}"/></w:tabs>'
    section = _numbered(_HEADINGS) + _border("top", accent, 0.75, 5)
    comment = _shading(tint(accent, 0.06))
    return [
        _Style("Normal", font=_SERIF),
        _Style("heading 1", 15, _SANS, accent, True, 18, 5, True, frame=section, place='<w:outlineLvl w:val="0"/>'),
        _Style("heading 2", 11.5, _SANS, accent, True, 10, 3, True, place='<w:outlineLvl w:val="1"/>'),
        _Style("TOC Heading", 11.5, _SANS, accent, True, 0, 3, True),
        _Style("toc 1", after=1, frame='<w:tabs><w:tab w:val="left" w:pos="400"/></w:tabs>'),
        _Style("Lead", 10.5, _SERIF, splits=False),
        _Style("List Bullet", font=_SERIF, after=3, frame=_numbered(_BULLETS)),
        _Style("Remark", 9, colour=MUTED, before=4),
        _Style("Comment Label", 9, _SANS, accent, True, 8, 0, True, frame=comment),
        _Style("Comment Body", font=_SERIF, after=6, frame=comment),
        _Style("Code", 8, _MONO, before=2, after=7, frame=_shading("#f3f5f6")),
        _Style("Equation", font=_SERIF, before=3, after=7, splits=False, frame=comment),
        _Style("header", 8, colour=MUTED, after=0, frame=right_tab),
        _Style("footer", 8, colour=MUTED, after=0, frame=right_tab),
    ]


def _page_one_styles(accent: str, text_accent: str) -> list[_Style]:
    inset = '<w:ind w:left="160"/>'
    verdicts = [
        _Style(f"Verdict {name}", 10.5, _SERIF, before=4, after=8, frame=_panel(colour), place=inset)
        for name, colour in _VERDICTS.items()
    ]
    findings = [
        _Style(f"Finding {name}", after=6, splits=False, frame=_border("left", colour, 1.5, 6), place=inset)
        for name, colour in _SEVERITIES.items()
    ]
    return [
        _Style("Logo", after=8),
        _Style("Title", 23, _SERIF, text_accent, after=4, frame=_border("top", accent, 3, 9)),
        _Style("Subtitle", 11, _SERIF),
        _Style("About", 9, colour=MUTED, after=8),
        _Style("Headline Value", 15, colour=text_accent, bold=True, after=0),
        _Style("Headline Label", 9, colour=MUTED, after=2),
        *verdicts,
        *findings,
    ]


def _exhibit_styles(accent: str) -> list[_Style]:
    return [
        _Style("caption", 9.5, before=9, after=4, keeps_with_next=True, splits=False),
        _Style("Figure", after=6),
        _Style("Table Text", TABLE_TYPE_SIZE, after=0),
        _Style("Table Head", TABLE_TYPE_SIZE, bold=True, after=0, keeps_with_next=True),
        _Style("After Table", 4, after=2),
        _Style("Signature Role", 9, colour=accent, bold=True, before=30, after=0),
        _Style("Signature Line", 8, colour=MUTED, before=30, after=0, frame=_border("top", MUTED, 0.5, 2)),
    ]


def _paragraph_style(style: _Style) -> str:
    keeps = "<w:keepNext/>" * style.keeps_with_next + "<w:keepLines/>" * (not style.splits) + "<w:widowControl/>"
    line = 259 if style.font == _SERIF else 240
    spacing = f'w:before="{style.before * TWIPS:.0f}" w:after="{style.after * TWIPS:.0f}" w:line="{line}"'
    parent = "" if style.name == "Normal" else '<w:basedOn w:val="Normal"/><w:next w:val="Normal"/>'
    return (
        f"{_opening('paragraph', style.name)}{parent}<w:qFormat/>"
        f'<w:pPr>{keeps}{style.frame}<w:spacing {spacing} w:lineRule="auto"/>{style.place}</w:pPr>'
        f'<w:rPr><w:rFonts w:ascii="{style.font}" w:hAnsi="{style.font}"/>{"<w:b/>" * style.bold}'
        f'<w:color w:val="{style.colour[1:]}"/><w:sz w:val="{2 * style.size:.0f}"/></w:rPr></w:style>'
    )


def _character_style(name: str, colour: str | None) -> str:
    coloured = f'<w:color w:val="{colour[1:]}"/>' if colour else ""
    return f"{_opening('character', name)}<w:qFormat/><w:rPr><w:b/>{coloured}</w:rPr></w:style>"


def _table_styles() -> str:
    """Horizontal rules only."""
    margins = (
        '<w:tblCellMar><w:top w:w="30" w:type="dxa"/><w:left w:w="60" w:type="dxa"/>'
        '<w:bottom w:w="30" w:type="dxa"/><w:right w:w="60" w:type="dxa"/></w:tblCellMar>'
    )
    head = f'<w:tblStylePr w:type="firstRow"><w:tcPr><w:tcBorders>{_line("bottom", MUTED)}</w:tcBorders></w:tcPr>'
    rules = {
        "Report Table": (_line("top", INK, 0.75) + _line("bottom", INK, 0.75), f"{head}</w:tblStylePr>"),
        "Report Facts": (_line("top", _RULE) + _line("bottom", _RULE), ""),
        "Report Layout": ("", ""),
    }
    return "".join(
        f"{_opening('table', name)}<w:tblPr><w:tblBorders>{lines}</w:tblBorders>{margins}</w:tblPr>{parts}</w:style>"
        for name, (lines, parts) in rules.items()
    )


def _lists() -> str:
    kinds = {_HEADINGS: ("decimal", "Heading1", "%1", 440), _BULLETS: ("bullet", "ListBullet", "•", 260)}
    definitions = "".join(
        f'<w:abstractNum w:abstractNumId="{serial}"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>'
        f'<w:pStyle w:val="{style}"/><w:lvlText w:val="{mark}"/><w:lvlJc w:val="left"/>'
        f'<w:pPr><w:ind w:left="{indent}" w:hanging="{indent}"/></w:pPr></w:lvl></w:abstractNum>'
        for serial, (kind, style, mark, indent) in kinds.items()
    )
    return definitions + "".join(f'<w:num w:numId="{each}"><w:abstractNumId w:val="{each}"/></w:num>' for each in kinds)


def _opening(kind: str, name: str) -> str:
    is_built_in = name.islower() or name in _WORDS_OWN or name == "TOC Heading"
    flag = ' w:default="1"' if name == "Normal" else "" if is_built_in else ' w:customStyle="1"'
    return f'<w:style w:type="{kind}"{flag} w:styleId="{style_id(name)}"><w:name w:val="{name}"/>'


def style_id(name: str) -> str:
    return name.title().replace(" ", "").replace("Toc", "TOC")


def _numbered(serial: int) -> str:
    return f'<w:numPr><w:numId w:val="{serial}"/></w:numPr>'


def _line(side: str, colour: str, width: float = 0.5, gap: int = 0) -> str:
    return f'<w:{side} w:val="single" w:sz="{8 * width:.0f}" w:space="{gap}" w:color="{colour[1:]}"/>'


def _border(side: str, colour: str, width: float, gap: int) -> str:
    return f"<w:pBdr>{_line(side, colour, width, gap)}</w:pBdr>"


def _shading(colour: str) -> str:
    return f'<w:shd w:val="clear" w:color="auto" w:fill="{colour[1:]}"/>'


def _panel(colour: str) -> str:
    """Borders of the fill's own colour are its padding."""
    fill = tint(colour, 0.08)
    lines = _line("top", fill, 0.5, 5) + _line("left", colour, 3, 6) + _line("bottom", fill, 0.5, 5)
    return f"<w:pBdr>{lines}</w:pBdr>{_shading(fill)}"
