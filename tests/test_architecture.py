"""The import contract holds, it notices wrong imports, and there are no cycles."""

import os
import shutil
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

ROOT = Path(__file__).parent.parent
PACKAGES = {
    folder.name: folder for folder in (ROOT / "crfkit", *ROOT.glob("tasks/crfkit_*"), *ROOT.glob("lexicons/crfkit_*"))
}
WRONG_IMPORTS = [
    ("crfkit.estimator", "crfkit.cli"),
    ("crfkit.estimator", "crfkit_ru"),
    ("crfkit.formats", "crfkit.report"),
    ("crfkit.report", "torch"),
    ("crfkit.sparse", "crfkit.neural"),
    ("crfkit_ru", "crfkit.kernels"),
    ("crfkit_ru", "crfkit_zh"),
    ("crfkit_ru", "torch"),
]


def test_each_planted_import_and_an_unplaced_module_break_the_contract(tmp_path):
    for name, folder in PACKAGES.items():
        for source in folder.rglob("*.py"):
            copy = tmp_path / name / source.relative_to(folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, copy)
    for number, (importer, imported) in enumerate(WRONG_IMPORTS):
        tmp_path.joinpath(*importer.split("."), f"planted{number}.py").write_text(f"import {imported}\n")
    (tmp_path / "crfkit" / "unplaced.py").touch()

    lint = "from importlinter.cli import lint_imports_command; lint_imports_command()"
    command = [sys.executable, "-c", lint, "--no-cache", "--config", ROOT / "pyproject.toml"]
    environment = {**os.environ, "PYTHONPATH": str(tmp_path), "COLUMNS": "200", "PYTHONUTF8": "1"}
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")

    assert result.returncode == 1
    assert "crfkit.unplaced" in result.stdout
    for number, (importer, imported) in enumerate(WRONG_IMPORTS):
        assert f"{importer}.planted{number} -> {imported}" in result.stdout


def test_no_module_imports_itself_by_any_route():
    """Imports inside functions count, and so do those that only the type checker makes."""
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    TopologicalSorter({module: graph.find_modules_directly_imported_by(module) for module in graph.modules}).prepare()


def test_the_top_of_the_package_stays_small():
    assert len(list((ROOT / "crfkit").glob("*.py"))) <= 10
