"""Each recipe on a few rows worked by hand. On the real originals, `fetch` checks the sha256."""

import gzip
import io
import lzma
import math
import struct
import tarfile
import zipfile

import numpy as np
import pytest
from scipy.io import savemat

from harness.config.catalog import Catalog
from harness.config.targets import Target
from harness.data.downloads.builders import numeric, texts, vectors
from harness.data.sources import is_public


def built(files):
    return {name: list(lines) for name, lines in files.items()}


def write_frame(path, *columns):
    """R's serialization of vectors: integers are a factor, with attributes after them."""
    parts = [b"RDX2\nX\n"]
    for column in map(np.asarray, columns):
        flags, kind, after = (
            (0x30D, ">i4", b"\0\0\4\2levels") if column.dtype.kind == "i" else (14, ">f8", b"")
        )
        parts += [struct.pack(">ii", flags, len(column)), column.astype(kind).tobytes(), after]
    path.write_bytes(lzma.compress(b"".join(parts), preset=0))
    return path


@pytest.mark.slow
def test_only_four_datasets_are_not_public_and_every_builder_exists():
    catalog = Catalog()
    specs = [catalog.get("dataset", name) for name in catalog.names("dataset")]
    private = {spec["name"] for spec in specs if not is_public(spec)}
    generated = {"gaussian_parts"}  # A benchmark writes it.
    assert private - generated == {"astro_ph", "aut_avn", "inex", "kdd99"}
    assert all(callable(Target.parse(spec["builder"], ".").load()) for spec in specs if "builder" in spec)


def test_letter(tmp_path):
    features = [np.full(20000, float(value)) for value in range(16)]
    files = numeric.letter(write_frame(tmp_path / "frame", np.arange(20000) % 26 + 1, *features))
    assert next(files["letter-uci"]).startswith("1 1:-1 2:-0.866667 3:-0.733333 ")
    first = next(files["letter-uci.t"])
    assert first.startswith("11 1:-1 ") and first.endswith(" 15:0.866667 16:1")


def test_usps_and_covertype(tmp_path):
    for name, text in [
        ("zip", "0.0000 -1.0000 0.0000 0.2500 \n9 1 0 0\n"),
        ("x", "3493,0,-2\n0,1,0\n"),
        ("y", "7\n2\n"),
    ]:
        (tmp_path / f"{name}.gz").write_bytes(gzip.compress(text.encode()))
    assert built(numeric.usps(tmp_path / "zip.gz", tmp_path / "zip.gz"))["usps-esl.t"] == [
        "1 1:-1 3:0.25",
        "10 1:1",
    ]
    assert built(numeric.covertype(tmp_path / "x.gz", tmp_path / "y.gz")) == {
        "covtype-100k": ["7 1:3493 3:-2", "2 2:1"]
    }


def test_kdd99_and_protein(tmp_path):
    (tmp_path / "kdd.gz").write_bytes(gzip.compress(b"0,udp,181,normal.\n2,tcp,0.5,smurf.\n"))
    assert built(numeric.kdd99(tmp_path / "kdd.gz")) == {
        "kdd99-10-percent": ["1 2:181 4:1", "-1 1:2 2:0.5 3:1"]
    }
    savemat(tmp_path / "protein.mat", {"A": [[0, 0.25], [1, 0]], "b": [[2.0], [0.0]]})
    assert built(numeric.protein(tmp_path / "protein.mat")) == {"protein-2871": ["2 2:0.25", "0 1:1"]}


def test_ocr_words_are_ordered_by_fold_and_numbered_in_each_file(tmp_path):
    letters = [("a", 1, 2), ("n", 1, 2), ("z", 2, 0), ("b", 3, 1), ("c", 4, 2)]
    rows = [
        [i, c, -1, word, 1, fold, *np.eye(128, dtype=int)[i], ""] for i, (c, word, fold) in enumerate(letters)
    ]
    (tmp_path / "letter.data").write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    assert built(numeric.ocr(tmp_path / "letter.data")) == {
        "ocr-letters.fold0": ["26 qid:1 3:1"],
        "ocr-letters.fold1-9": ["2 qid:1 4:1", "1 qid:2 1:1", "14 qid:2 2:1", "3 qid:3 5:1"],
    }


def test_real_sim_and_tmc2007(tmp_path):
    (tmp_path / "excerpt").write_bytes(b"\xef\xbb\xbf1 2:0.5 \r\n-1 ")
    assert built(vectors.real_sim(tmp_path / "excerpt")) == {"real-sim-3k": ["1 2:0.5 ", "-1 "]}
    (tmp_path / "arff").write_text(
        "@relation r\n@attribute a {0,1}\n@data\n{0 1,499 1,500 1,521 1}\n{503 1}\n"
    )
    assert built(vectors.tmc2007(tmp_path / "arff", tmp_path / "arff"))["tmc2007-500_test"] == [
        "1,22 1:1 500:1",
        "4",
    ]


def test_rcv1_labels_are_moved_back_and_repeated_vectors_dropped(tmp_path, monkeypatch):
    for name, value in [("ROWS", 2), ("FEATURES", 3), ("TOPICS", 2), ("FIRST_LABEL", [(3, 2), (1, 2)])]:
        monkeypatch.setattr(vectors, f"_RCV1_{name}", value)
    one = np.array([[0, 0, 1, 1, 1, 2], [0.6, 0.8, 1, 0, 0, 1]])
    other = np.array([[1, 0, 1, 0, 1], [0.6, 0.8, 0, 1, 1]])
    paths = write_frame(tmp_path / "1", *one.T), write_frame(tmp_path / "2", *other.T)
    assert built(vectors.rcv1(*paths)) == {"rcv1-subsets-topics": ["1,2 3:1", "1 1:0.6 2:0.8", "2 1:1"]}


@pytest.fixture
def posts(tmp_path):
    with tarfile.open(tmp_path / "posts.tar.gz", "w:gz") as tar:
        for group, body in [("sci.space", "The Moon, moon"), ("rec.autos", "car")]:
            for number in (100, 9, 10, 11, 12):
                text = f"Newsgroups: {group}\nSubject: {'once' * (number == 100)}\n\n{body}\n".encode()
                member = tarfile.TarInfo(f"top/20_newsgroups/{group}/{number}")
                member.size = len(text)
                tar.addfile(member, io.BytesIO(text))
    return tmp_path / "posts.tar.gz"


def test_news20_counts(posts):
    turn = ["1 1:1", "2 2:2"]
    assert built(texts.news20_counts(posts)) == {"news20-counts": turn * 4, "news20-counts.t": turn}


def test_news20_bigrams(posts):
    # car, moon, moon moon, once, once car, once the, the, the moon
    lines = built(texts.news20_bigrams(posts))["news20-bigrams.binary"]
    assert lines[:2] == ["-1 1:1", "+1 2:0.5 3:0.5 7:0.5 8:0.5"]
    assert lines[8] == "-1 1:0.57735 4:0.57735 5:0.57735"


def test_reuters(tmp_path):
    with zipfile.ZipFile(tmp_path / "reuters.zip", "w") as archive:
        archive.writestr("reuters/cats.txt", "test/3 oil\ntraining/10 oil acq\ntraining/9 oil\n")
        for name, text in [("training/9", "Oil"), ("training/10", "oil &lt;buy> buy"), ("test/3", "new buy")]:
            archive.writestr(f"reuters/{name}", text)
    buy = (1 + math.log(2)) * (1 + math.log(3 / 2))
    assert built(texts.reuters(tmp_path / "reuters.zip")) == {
        "reuters21578-multilabel": [
            "2 2:1",
            f"1,2 1:{buy / math.hypot(buy, 1):.6g} 2:{1 / math.hypot(buy, 1):.6g}",
        ],
        "reuters21578-multilabel.t": ["2 1:1"],
    }
