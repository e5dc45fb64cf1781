"""Every job through every interface, and at ten times the size, on raw news text. There are no peers here."""

import functools
import gzip
import json
import shlex
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from huggingface_hub import hf_hub_download
from sklearn.pipeline import make_pipeline
from tokenizers import Tokenizer

import skipvec
from benchmarks.conftest import THREADS

USUAL_CHARACTERS = 6_000_000  # a million words
TINY_LINES = 10
# For each job its call, and its command.
JOBS = {
    "coverage": ("skipvec.coverage(source, items, k=4, n=3)", "coverage {} items.txt"),
    "counts": ("skipvec.count_skipgrams(source, n=3, k=2)", "count {} -n 3 -k 2"),
    "collocations": ("skipvec.count_skipgrams(source, n=2, k=1).collocations('llr', top=20)", "collocations {}"),
    "concordance": ("skipvec.concordance(source, ('take', 'account'), k=2)", "concordance {} 'take account' -k 2"),
    "phrases": ("skipvec.Phrases().fit(source)", "phrases {}"),
    "contamination": ("skipvec.contamination(source, items)", "contamination {} items.txt"),
    "decontaminate": ("skipvec.decontaminate(source, {'items': items})", "decontaminate {} -b items.txt"),
    "deduplicate": ("skipvec.deduplicate(source)", "deduplicate {}"),
    "vectorizer": ("skipvec.SkipgramVectorizer(ngram_range=(1, 2)).fit_transform(source)", None),
    "classifier": ("classifier.predict_proba(source)", "classify classifier --predict {}"),
    "word2vec": ("skipvec.Word2Vec(epochs=1).fit(source)", "train {} -o word2vec --epochs 1"),
    "fasttext": ("skipvec.FastText(epochs=1).fit(source)", "train {} -o fasttext -m fasttext --epochs 1"),
    "glove": ("skipvec.GloVe(epochs=1).fit(source)", "train {} -o glove -m glove --epochs 1"),
    "doc2vec": ("skipvec.Doc2Vec(epochs=1).fit(source)", "train {} -o dbow -m dbow --epochs 1"),
    "inference": ("documents.transform(source, epochs=2)", "embed documents {} -o out.npy"),
    "sif": ("skipvec.AverageEncoder(vectors, 'sif').fit_transform(source)", "embed vectors {} -o out.npy"),
    "pieces": ("pieces.transform(source)", "embed pieces {} -o out.npy"),
    "search": ("skipvec.SearchIndex(source).search(items[:20])", "similar --texts {} taxes"),
}
MODELS = ("classifier", "documents", "vectors", "pieces")
OPENING = f"""
import pathlib, skipvec
items = (folder / "items.txt").read_text().splitlines()
{", ".join(MODELS)} = (skipvec.load(folder / name) for name in {MODELS})
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, raw_text, data):
    """The text in each format and size, and the models that the jobs apply."""
    folder, text = tmp_path_factory.mktemp("interfaces"), raw_text("news-us").read_text().replace("\n\n", "\n")
    lines = text[:USUAL_CHARACTERS].splitlines()
    sizes = {"usual": "\n".join(lines), "tiny": "\n".join(lines[:TINY_LINES]), "large": text[: 10 * USUAL_CHARACTERS]}
    for name, content in {**sizes, "items": "\n".join(lines[::50])}.items():
        (folder / f"{name}.txt").write_text(content)
    (folder / "usual.txt.gz").write_bytes(gzip.compress(sizes["usual"].encode(), 4))
    (folder / "usual.jsonl").write_text("".join(json.dumps({"text": line}) + "\n" for line in lines))
    pq.write_table(pa.table({"text": lines}), folder / "usual.parquet")

    classifier = make_pipeline(skipvec.SkipgramVectorizer(ngram_range=(1, 2)), skipvec.NBSVM())
    tokenizer = Tokenizer.from_file(hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "tokenizer.json"))
    models = (
        classifier.fit(lines[:5000], [" said" in line for line in lines[:5000]]),
        skipvec.Doc2Vec(epochs=2).fit(lines),
        skipvec.WordVectors.load(data / "vectors/glove.6B.50d.top50k.txt.xz"),
        skipvec.AverageEncoder.from_table(tokenizer, np.ones((tokenizer.get_vocab_size(), 256), np.float32)),
    )
    for name, model in zip(MODELS, models, strict=True):
        skipvec.save(model, folder / name)
    return folder


@pytest.mark.parametrize("job", JOBS)
def test_job(race, isolated, folder, job, monkeypatch):
    """A million words from a plain file, beside the other interfaces, ten lines, and ten times the words."""
    monkeypatch.setenv("PYTHON_CPU_COUNT", str(THREADS))
    (call, command), names = JOBS[job], {"folder": folder}
    exec(OPENING, names)
    lines = (folder / "usual.txt").read_text().splitlines()
    sources = {
        "skipvec": folder / "usual.txt",
        "gzip": folder / "usual.txt.gz",
        "JSONL": skipvec.Corpus(folder / "usual.jsonl", field="text"),
        "Parquet": skipvec.Corpus(folder / "usual.parquet", field="text"),
        "strings": lines,
        "token lists": list(map(names["pieces"].tokenizer if job == "pieces" else skipvec.Tokenizer(), lines)),
        "ten lines": lines[:TINY_LINES],
    }
    for name, source in sources.items():
        race.time(name, functools.partial(eval, call, names | {"source": source}), rounds=5)
    for name, file in {"command": "usual.txt", "command on ten lines": "tiny.txt"}.items() if command else ():
        arguments = [sys.executable, "-m", "skipvec", *shlex.split(command.format(file))]
        race.time(name, functools.partial(subprocess.run, arguments, cwd=folder, check=True, capture_output=True), 3)

    setup = f"import pathlib; folder = pathlib.Path({str(folder)!r}){OPENING}source = folder / 'tiny.txt'; {call}\n"
    usual, large = (
        min(
            (isolated(f"{setup}source = folder / '{size}.txt'", call) for _ in range(2)), key=lambda run: run["seconds"]
        )
        for size in ("usual", "large")
    )
    megabytes = [run["peak_mb"] - run["before_mb"] for run in (usual, large)]
    race.note(growth=round(large["seconds"] / usual["seconds"], 1), added_mb=megabytes)
