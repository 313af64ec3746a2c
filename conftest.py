"""Set-up shared by the tests and the manual's examples."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from sybil import Region, Sybil
from sybil.parsers.markdown import CodeBlockParser, PythonCodeBlockParser, SkipParser

# Test processes run side by side, and threads that spin while they wait would slow them all.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Without a GPU, the GPU kernels run in Triton's interpreter. This must be set before anything imports Triton.
if not shutil.which("nvidia-smi"):
    os.environ.setdefault("TRITON_INTERPRET", "1")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora beside the checkout. Tests that need it skip without it."""
    folder = Path(__file__).resolve().parent.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the real corpora are not beside this checkout")
    return folder


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["CRFKIT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def page_folder(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("page")):
        yield


def run_console(example):
    """Run the `$ ` lines of a block that follows `<!-- run -->`. `> ` or a last backslash continues a command."""
    if not example.document.text[: example.start].rstrip().endswith("<!-- run -->"):
        return
    script = "\n".join(re.findall(r"^[$>] ?((?:.*\\\n)*.*)", example.parsed, re.MULTILINE))
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["bash", "-e", "-o", "pipefail", "-c", script]
    result = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert script and result.returncode == 0, result.stderr


def file_blocks(document):
    """A block that follows `<!-- file: NAME -->` is also saved under that name."""
    for match in re.finditer(r"^(<!-- file: (\S+) -->)\n```\w*\n(.*?)^```$", document.text, re.MULTILINE | re.DOTALL):
        yield Region(*match.span(1), match.group(2, 3), save_file)


def save_file(example):
    name, text = example.parsed
    Path(name).write_text(text, encoding="utf-8")


pytest_collect_file = Sybil(
    [PythonCodeBlockParser(), CodeBlockParser("console", run_console), SkipParser(), file_blocks],
    patterns=["docs/*.md", "docs/*/*.md", "README.md"],
    fixtures=["page_folder", "private_cache"],
).pytest()
