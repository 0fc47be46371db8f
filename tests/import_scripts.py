"""Import every benchmark and training script. Some need the train extra, so CI runs this."""

from importlib import import_module
from pathlib import Path

if __name__ == "__main__":
    scripts = [path for folder in ("benchmarks", "training") for path in Path(folder).rglob("*.py")]
    for script in scripts:
        import_module(".".join(script.with_suffix("").parts))
    print(f"Imported {len(scripts)} scripts")
