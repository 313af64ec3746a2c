"""What each way to serve a model costs in start-up time, memory and size; and speed beside python-crfsuite.

python benchmarks/deployment.py FOLDER [startup tagging training] [--slim PYTHON] [--baseline PYTHON] [--corpus XML]

The models are made in FOLDER on the first run, and kept. Without a corpus, the data is made-up addresses with the
labels of usaddress's model. Memory is read from /proc, so `startup` needs Linux.
"""

import argparse
import pickle
import random
import statistics
import subprocess
import sys
import time
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import pycrfsuite
import usaddress
from packaging.requirements import Requirement

ADDRESS = "1420 N. Orchard Lane Apt 3B, Dayton, OH 45402"
TAGGING_ROUNDS = 5
PRINT_PEAK_MEMORY = "print(next(line for line in open('/proc/self/status') if 'VmHWM' in line).split()[1])"


class Way(NamedTuple):
    name: str
    model: str  # a file or folder under FOLDER
    distributions: list[str]
    program: str  # loads MODEL, and tags ITEMS, TEXT or IDS


def tagger_program(module):
    return f"import {module} as api; tagger = api.Tagger(); tagger.open(MODEL); tagger.tag(ITEMS)"


def estimator_program(module):
    return f"from {module} import CRF; CRF(model_filename=MODEL).predict_single(ITEMS)"


UNPICKLE = "import pickle; pickle.load(open(MODEL, 'rb')).predict_single(ITEMS)"
LOAD_TAGGER = "from crfkit import Tagger; Tagger.load(MODEL).tag(TEXT)"
RUN_ONNX = (
    "import numpy, onnxruntime; ids = numpy.array([IDS]); "
    "onnxruntime.InferenceSession(MODEL).run(None, {'input_ids': ids, 'attention_mask': numpy.ones_like(ids)})"
)
ESTIMATOR = Way("The estimator", "addresses.crfsuite", ["crfkit"], estimator_program("crfkit.estimator"))
WAYS = [
    Way("python-crfsuite", "addresses.crfsuite", ["python-crfsuite"], tagger_program("pycrfsuite")),
    Way("sklearn-crfsuite", "addresses.crfsuite", ["sklearn-crfsuite"], estimator_program("sklearn_crfsuite")),
    Way("`crfkit.crfsuite`", "addresses.crfsuite", ["crfkit"], tagger_program("crfkit.crfsuite")),
    ESTIMATOR,
    Way("The estimator, from a pickle", "addresses.pickle", ["crfkit"], UNPICKLE),
    Way("A sparse `Tagger`", "sparse", ["crfkit"], LOAD_TAGGER),
    Way("That model in spaCy", "pipeline", ["crfkit", "spacy"], "import spacy; spacy.load(MODEL)(TEXT)"),
    Way("A neural `Tagger` (BiLSTM)", "neural", ["crfkit"], LOAD_TAGGER),
    Way("A small BERT + CRF in onnxruntime", "bert.onnx", ["onnxruntime"], RUN_ONNX),
]


def made_up_addresses(count):
    rng = random.Random(0)

    def name():
        return "".join(rng.choice("bcdfghklmnprstvw") + rng.choice("aeiou") for _ in range(rng.randint(2, 4))).title()

    def one_of(*choices):
        return rng.choice(choices)

    for _ in range(count):
        street = (
            f"{rng.randint(1, 9999)} {one_of('', '', 'N.', 'South')} {name()} {one_of('St', 'Avenue', 'Rd.', 'Way')}"
        )
        unit = one_of("", "", f" Apt {rng.randint(1, 40)}", f" Suite {rng.randint(100, 900)}")
        start = one_of(street + unit, street + unit, f"PO Box {rng.randint(1, 999)}")
        yield f"{start}, {name()}, {one_of('OH', 'Texas', 'CA', 'N.Y.')} {rng.randint(10000, 99999)}"


def labelled_addresses(count):
    """For each address, its tokens and their labels."""
    return [tuple(map(list, zip(*usaddress.parse(address), strict=True))) for address in made_up_addresses(count)]


def timed_addresses(arguments):
    """The feature dicts and labels of each address."""
    if arguments.corpus:
        records = ElementTree.parse(arguments.corpus).getroot()
        addresses = [([token.text for token in record], [token.tag for token in record]) for record in records]
    else:
        addresses = labelled_addresses(1500)
    return [(usaddress.tokens2features(tokens), labels) for tokens, labels in addresses]


def make_model(path):
    import crfkit
    from crfkit.estimator import CRF

    if path.name == "addresses.crfsuite":
        CRF(model_filename=usaddress.MODEL_PATH).export_crfsuite(path)
    elif path.name == "addresses.pickle":
        crf = CRF(model_filename=usaddress.MODEL_PATH)
        path.write_bytes(pickle.dumps(crf))
    elif path.name == "sparse":
        crfkit.Tagger.train("generic", labelled_addresses(300), threads=1).save(path)
    elif path.name == "neural":
        from crfkit_generic.neural import GenericNeural

        crfkit.Tagger.train(GenericNeural(epochs=1), labelled_addresses(300), threads=1).save(path)
    elif path.name == "pipeline":
        import spacy

        nlp = spacy.blank("en")
        nlp.add_pipe("crfkit", config={"model": str(path.with_name("sparse"))})
        nlp.to_disk(path)
    else:
        export_bert(path)


def export_bert(path):
    """Untrained, since start-up and memory depend only on the sizes: those of BERT-mini."""
    import torch
    from transformers import BertConfig, BertModel

    from crfkit.neural import CRF

    class BertCrf(torch.nn.Module):
        def __init__(self):
            super().__init__()
            config = BertConfig(hidden_size=256, num_hidden_layers=4, num_attention_heads=4, intermediate_size=1024)
            self.bert = BertModel(config, add_pooling_layer=False)
            self.emissions = torch.nn.Linear(256, 17)
            self.crf = CRF(17, batch_first=True)

        def forward(self, input_ids, attention_mask):
            states = self.bert(input_ids, attention_mask=attention_mask).last_hidden_state
            return self.crf.best_tags(self.emissions(states), attention_mask.bool())

    example = (torch.ones(2, 9, dtype=torch.long), torch.ones(2, 9, dtype=torch.long))
    free = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}  # batch and length
    program = torch.export.export(BertCrf().eval().requires_grad_(False), example, dynamic_shapes=[free] * 2)
    torch.onnx.export(program, f=path, external_data=False, dynamo=True, verbose=False)


def megabytes(paths):
    files = {file for path in paths for file in (path.rglob("*") if path.is_dir() else [path])}
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6


def installed_files(names):
    """Those of these distributions, and of all that they require."""
    waiting, seen = list(map(Requirement, names)), set()
    while waiting:
        requirement = waiting.pop()
        if (key := (requirement.name.lower(), frozenset(requirement.extras))) in seen:
            continue
        seen.add(key)
        distribution = metadata.distribution(requirement.name)
        yield from (Path(file.locate()) for file in distribution.files or ())
        for needed in map(Requirement, distribution.requires or ()):
            if not needed.marker or any(
                needed.marker.evaluate({"extra": extra}) for extra in ("", *requirement.extras)
            ):
                waiting.append(needed)
    if "crfkit" in names:  # an editable install lists none of its code
        for package in ("crfkit", "crfkit_generic", "crfkit_lexicons", "crfkit_ru", "crfkit_zh"):
            yield from map(Path, find_spec(package).submodule_search_locations)


@cache
def installed_megabytes(*names):
    return megabytes(installed_files(names))


def site_packages(python):
    program = "import sysconfig; print(sysconfig.get_path('purelib'))"
    return Path(subprocess.check_output([python, "-c", program], text=True).strip())


def start_once(python, way, folder):
    """Seconds from the start of a process to its end, and its peak memory in MB."""
    items = usaddress.tokens2features(usaddress.tokenize(ADDRESS))
    inputs = f"MODEL = {way.model!r}; TEXT = {ADDRESS!r}; IDS = list(range(1, 16)); ITEMS = {items!r}"
    began = time.perf_counter()
    output = subprocess.check_output([python, "-c", f"{inputs}\n{way.program}\n{PRINT_PEAK_MEMORY}"], cwd=folder)
    return time.perf_counter() - began, int(output.split()[-1]) * 1024 / 1e6


def startup(arguments):
    ways = [way for way in WAYS if not arguments.only or any(word in way.name for word in arguments.only)]
    rows = [(way.name, way, sys.executable, installed_megabytes(*way.distributions)) for way in ways]
    if arguments.slim:
        sparse = [way for way in ways if way is ESTIMATOR or way.model == "sparse"]
        slim_size = megabytes([site_packages(arguments.slim)])
        rows += [(f"{way.name}, slim", way, arguments.slim, slim_size) for way in sparse]
    if arguments.baseline:
        rows.append(("The estimator of the baseline", ESTIMATOR, arguments.baseline, None))
    print("| Way | Start-up, s | Memory, MB | Install, MB | Model, MB |\n|---|---|---|---|---|")
    for name, way, python, size in rows:
        if not (path := arguments.folder / way.model).exists():
            make_model(path)
        install = "" if size is None else f"{size:,.0f}"
        seconds, memory = min(start_once(python, way, arguments.folder) for _ in range(arguments.runs))
        print(f"| {name} | {seconds:.2f} | {memory:.0f} | {install} | {megabytes([path]):.2f} |", flush=True)


def cpu_seconds(work, *arguments):
    began = time.process_time()
    work(*arguments)
    return time.process_time() - began


def tagging(arguments):
    """usaddress's own model and nested feature dicts, one address a call."""
    from crfkit import crfsuite
    from crfkit.estimator import CRF

    xseqs = [xseq for xseq, _ in timed_addresses(arguments)]
    theirs, ours, crf = pycrfsuite.Tagger(), crfsuite.Tagger(), CRF(model_filename=usaddress.MODEL_PATH)
    theirs.open(usaddress.MODEL_PATH)
    ours.open(usaddress.MODEL_PATH)
    calls = {
        "python-crfsuite, `Tagger.tag`": lambda: list(map(theirs.tag, xseqs)),
        "`crfkit.crfsuite`, `Tagger.tag`": lambda: list(map(ours.tag, xseqs)),
        "The estimator, `predict_single`": lambda: list(map(crf.predict_single, xseqs)),
        "The estimator, `predict` of all at once": lambda: list(crf.predict(xseqs)),
    }
    expected, *others = (call() for call in calls.values())
    assert all(labels == expected for labels in others)
    rounds = [list(map(cpu_seconds, calls.values())) for _ in range(TAGGING_ROUNDS)]
    medians = list(map(statistics.median, zip(*rounds, strict=True)))
    print("| Call | Microseconds an address | Ratio |\n|---|---|---|")
    for name, seconds in zip(calls, medians, strict=True):
        print(f"| {name} | {1e6 * seconds / len(xseqs):.0f} | {medians[0] / seconds:.2f}x |")


def training(arguments):
    """From the first `append` to the written file, with usaddress's features and penalties."""
    from crfkit import crfsuite

    def train(module, examples):
        trainer = trainers[module] = module.Trainer(params={"c1": 0.1, "c2": 0.01}, verbose=False)
        for xseq, yseq in examples:
            trainer.append(xseq, yseq)
        trainer.train(str(arguments.folder / "trained.crfsuite"))

    trainers = {}
    examples = timed_addresses(arguments)
    train(crfsuite, examples[:10])  # loads the kernels
    times = {module: cpu_seconds(train, module, examples) for module in (pycrfsuite, crfsuite)}
    print("| Trainer | Seconds | Ratio | Iterations | Objective |\n|---|---|---|---|---|")
    for module, seconds in times.items():
        last = trainers[module].logparser.last_iteration
        ratio = times[pycrfsuite] / seconds
        print(f"| `{module.__name__}` | {seconds:.2f} | {ratio:.1f}x | {last['num']} | {last['loss']:.2f} |")


def main():
    parts = {part.__name__: part for part in (startup, tagging, training)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--runs", type=int, default=3, help="of each start-up; the quickest counts")
    parser.add_argument(
        "--only", nargs="+", metavar="WORD", help="start only the ways that have one of these in their name"
    )
    parser.add_argument("--slim", metavar="PYTHON", help="the interpreter of an environment with only crfkit-slim")
    parser.add_argument("--baseline", metavar="PYTHON", help="that of another release of crfkit, to compare with")
    parser.add_argument("--corpus", metavar="XML", help="labelled addresses, such as usaddress's training/labeled.xml")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.parts:
        parts[name](arguments)
        print()


if __name__ == "__main__":
    main()
