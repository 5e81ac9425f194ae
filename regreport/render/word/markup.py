"""The pieces of WordprocessingML that python-docx has no words for: fields, bookmarks, links and alternative text."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Pt
from docx.text.paragraph import Paragraph

from regreport.characters import printable
from regreport.render.abridge import abridge
from regreport.render.raster import Picture


def shown(text: str) -> str:
    """Users' text, as XML can hold it and a page can lay it out."""
    return printable(abridge(text))


def element(tag: str, **attributes: object) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})


def parsed(xml: str) -> list[Any]:
    """For the program's own markup, never for users' text."""
    return list(parse_xml(f"<w:all {nsdecls('w')}>{xml}</w:all>"))


def begin_field(paragraph: Paragraph, instruction: str, style: str | None = None) -> None:
    """What follows is the field's value, until Word computes it again."""
    code = element("instrText")
    code.set(qn("xml:space"), "preserve")
    code.text = f" {instruction} "
    for part in (element("fldChar", fldCharType="begin"), code, element("fldChar", fldCharType="separate")):
        paragraph.add_run(style=style).element.append(part)


def end_field(paragraph: Paragraph) -> None:
    paragraph.add_run().element.append(element("fldChar", fldCharType="end"))


def add_field(paragraph: Paragraph, instruction: str, value: object, style: str | None = None) -> None:
    begin_field(paragraph, instruction, style)
    paragraph.add_run(str(value), style)
    end_field(paragraph)


@contextmanager
def bookmarked(paragraph: Paragraph, name: str, serial: int) -> Iterator[None]:
    paragraph._p.append(element("bookmarkStart", id=serial, name=name))
    yield
    paragraph._p.append(element("bookmarkEnd", id=serial))


def add_link(paragraph: Paragraph, text: str, bookmark: str) -> None:
    link = element("hyperlink", anchor=bookmark)
    link.append(paragraph.add_run(shown(text)).element)
    paragraph._p.append(link)


def add_picture(paragraph: Paragraph, picture: Picture, description: str) -> None:
    shape = paragraph.add_run().add_picture(BytesIO(picture.png), Pt(picture.width), Pt(picture.height))
    shape._inline.attrib.update({f"dist{side}": "0" for side in "TBLR"})  # or LibreOffice adds margins
    shape._inline.docPr.set("descr", shown(description))
