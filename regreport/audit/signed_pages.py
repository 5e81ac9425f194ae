"""Whether the first signature left a PDF's pages alone, since what is appended to a PDF can replace them.

pyHanko makes this check between signatures, but not from a file that has no form yet.
"""

from pyhanko.pdf_utils.generic import DictionaryObject, IndirectObject
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.diff_analysis.commons import compare_dicts


def adds_only_a_signature(reader: PdfFileReader) -> bool:
    """To the file's first revision. Signing rewrites the catalog, the metadata and the list of page one's links."""
    signature = reader.embedded_signatures[0]
    if signature.signed_revision != 1:
        return False
    old, new = reader.get_historical_resolver(0), reader.get_historical_resolver(1)
    old_page, new_page = (each.root["/Pages"]["/Kids"].raw_get(0) for each in (old, new))
    rewritable = [old.root_ref, old_page, old.root.raw_get("/Metadata"), old.trailer_view.raw_get("/Info")]
    rewritten = {each.idnum for each in new.explicit_refs_in_revision() if 0 < each.idnum < old.trailer_view["/Size"]}
    *links, widget = _annotations(new_page.get_object())
    return (
        rewritten <= {each.idnum for each in rewritable}
        and _agree(old.root, new.root, but_for={"/AcroForm", "/Extensions", "/Version"})
        and _agree(old_page.get_object(), new_page.get_object(), but_for={"/Annots"})
        and links == _annotations(old_page.get_object())
        and widget.get_object()["/Rect"] == [0, 0, 0, 0]
    )


def _annotations(page: DictionaryObject) -> list[IndirectObject]:
    return list(page.get("/Annots", []))


def _agree(old: DictionaryObject, new: DictionaryObject, but_for: set[str]) -> bool:
    return compare_dicts(old, new, frozenset(but_for), raise_exc=False)
