"""Run every benchmark, one after the other."""

import subprocess
import sys
from pathlib import Path

from benchmarks.testweb import shared_folder

shared, failed = shared_folder(__doc__), []
for file in sorted(Path(__file__).parent.glob("[a-z]*.py")):
    if '__name__ == "__main__"' in file.read_text(encoding="utf-8"):
        print(f"\n# {file.stem}", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{file.stem}", "--shared", shared]).returncode:
            failed.append(file.stem)
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
