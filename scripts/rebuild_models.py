"""Train a shipped model and put it in the package.

python scripts/rebuild_models.py default --data CORPORA --cache CACHE

Rebuild `large` after `default`: it has no copy of the files that the two share.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from gec.model import MANIFEST, SHIPPED, write_manifest


def share_with_default(folder: Path) -> None:
    """Remove the files that `default` has too, and say so in the manifest."""
    manifest = json.loads((folder / MANIFEST).read_bytes())
    default = json.loads((SHIPPED / "default" / MANIFEST).read_bytes())["checksums"]
    shared = [file for file, digest in manifest["checksums"].items() if default.get(file) == digest]
    write_manifest(folder, manifest | {"shared_with_default": shared})
    for file in shared:
        (folder / file).unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=["default", "large"])
    parser.add_argument("--data", required=True)
    parser.add_argument("--cache", required=True)
    args = parser.parse_args()
    recipe = Path(__file__).parents[1] / "configs" / f"{args.name}.toml"
    options = ["--data", args.data, "--cache", args.cache, "-o", str(SHIPPED / args.name)]
    subprocess.run([sys.executable, "-m", "gec", "train", str(recipe), *options], check=True)
    if args.name == "large":
        share_with_default(SHIPPED / args.name)


if __name__ == "__main__":
    main()
