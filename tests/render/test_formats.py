from typing import get_args

from render.sample_reports import index

from regreport.config.schema import Format
from regreport.formats import FORMATS
from regreport.render.documents import render_documents
from regreport.render.look import Look


def test_the_table_has_the_formats_that_a_config_may_name():
    assert tuple(FORMATS) == get_args(Format)


def test_each_document_is_written_and_read_back(tmp_path):
    files = render_documents(index(), Look(), FORMATS, {}).files
    for output in (each for each in FORMATS.values() if each.is_document):
        (path := tmp_path / output.file_name).write_bytes(files[output.file_name])
        assert index().title.replace(" ", "") in "".join(output.module.read_text(path))
