"""The npm packages of package.json, installed inside the build folder."""

import shutil
import subprocess
from pathlib import Path

from measure import require


def install_peers(build_dir: Path, script: str) -> Path:
    """Returns a copy of the script that can import them."""
    folder = build_dir / "bench-node"
    folder.mkdir(exist_ok=True)
    for name in ("package.json", script):
        shutil.copyfile(Path(__file__).with_name(name), folder / name)
    install = ["npm", "install", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts"]
    subprocess.run(install, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return folder / script


def colyseus_command(build_dir: Path) -> list[object]:
    version = subprocess.run(["node", "--version"], check=True, capture_output=True, text=True).stdout.strip()
    require(int(version[1:].split(".")[0]) >= 22, f"Colyseus needs Node 22 or later on the PATH, which has {version}")
    return ["node", install_peers(build_dir, "colyseus_server.mjs")]
