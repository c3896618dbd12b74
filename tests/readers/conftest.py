import pytest

from benchsuite import InputError
from benchsuite.data.readers.assembly import read_dataset
from benchsuite.data.readers.options import ReadOptions


@pytest.fixture
def save(tmp_path):
    def save(content, name="data.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.fixture
def read(save):
    """Read a path, or text or bytes saved under `name`. Labels with a line break are a file."""

    def read(content, labels=None, name="data.csv", **options):
        if isinstance(labels, str) and "\n" in labels:
            labels = save(labels, "labels.txt")
        path = save(content, name) if isinstance(content, str | bytes) else content
        return read_dataset(path, ReadOptions(labels=labels, **options))

    return read


@pytest.fixture
def refusal(read):
    def refusal(*args, **options):
        with pytest.raises(InputError) as caught:
            read(*args, **options)
        return str(caught.value)

    return refusal
