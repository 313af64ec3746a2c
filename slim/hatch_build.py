"""Builds crfkit-slim from the files and the metadata of crfkit."""

import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.wheel import WheelBuilder
from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.requirements import Requirement

IN_SDIST = "crfkit-source"  # a source archive has no folder above it, so it carries a copy of the project
CONTRIBUTOR_EXTRAS = ("dev", "docs")


def find_project(slim: str) -> Path:
    copy = Path(slim, IN_SDIST)
    return copy if copy.is_dir() else Path(slim).parent


class SlimMetadata(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        root = find_project(self.root)
        project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        metadata.update({key: project[key] for key in metadata["dynamic"] if key in project})
        metadata["dynamic"][:] = [key for key in metadata["dynamic"] if key in project]
        metadata["readme"] = {"text": (root / "README.md").read_text(encoding="utf-8"), "content-type": "text/markdown"}

        extras = {
            extra: [line for line in project["dependencies"] if Requirement(line).name in names]
            for extra, names in self.config["left-out"].items()
        }
        left_out = {line for lines in extras.values() for line in lines}
        metadata["dependencies"] = [line for line in project["dependencies"] if line not in left_out]
        extras |= {
            extra: lines for extra, lines in project["optional-dependencies"].items() if extra not in CONTRIBUTOR_EXTRAS
        }
        extras["bert"] += extras["neural"]
        metadata["optional-dependencies"] = extras


class SlimFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = find_project(self.root)
        files = WheelBuilder(str(root)).recurse_included_files()
        if self.target_name == "wheel":
            build_data["force_include"] |= {file.path: file.distribution_path for file in files}
            build_data["extra_metadata"][str(root / "LICENSE")] = "LICENSE"
        else:
            names = ["pyproject.toml", "README.md", "LICENSE", *(file.relative_path for file in files)]
            build_data["force_include"] |= {str(root / name): f"{IN_SDIST}/{name}" for name in names}
