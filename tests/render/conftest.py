from functools import cache

import pytest
from render import sample_reports

from regreport.render.documents import render_documents
from regreport.render.look import Look


@pytest.fixture(scope="session")
def rendered(tmp_path_factory):
    """The path of a sample report, written once in each format."""
    folder = tmp_path_factory.mktemp("reports")

    @cache
    def write(name, kind):
        files = render_documents(getattr(sample_reports, name)(), Look(), [kind], sample_reports.ATTACHMENTS).files
        path = folder / f"{name}.{kind}"
        path.write_bytes(files[f"report.{kind}"])
        return path

    return write
