"""The npm packages of package.json, installed inside the build folder."""

import shutil
import subprocess
from pathlib import Path


def install_peers(build_dir: Path, script: str) -> Path:
    """Returns a copy of the script that can import them."""
    folder = build_dir / "bench-node"
    folder.mkdir(exist_ok=True)
    for name in ("package.json", script):
        shutil.copyfile(Path(__file__).with_name(name), folder / name)
    install = ["npm", "install", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts"]
    subprocess.run(install, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return folder / script
