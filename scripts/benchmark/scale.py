"""Whole processes on generated data, as it grows."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ecf_core.store.artifacts import artifacts_folder
from ecf_core.store.manifest import read_manifest
from scripts.benchmark import als
from scripts.benchmark.generated import Shape, write_files
from scripts.benchmark.timing import ecf, python

SHAPES = {
    "base": Shape(10_000, 5_000, 500_000),
    "rows": Shape(10_000, 5_000, 5_000_000),
    "users": Shape(100_000, 5_000, 5_000_000),
    "items": Shape(10_000, 50_000, 500_000),
    "all": Shape(100_000, 50_000, 5_000_000),
    "unliked": Shape(10_000, 3_000, 500_000, unliked=197_000),
    "million": Shape(1_000_000, 100_000, 50_000_000),
}


def scale(shapes: str = ",".join(SHAPES), peer: bool = True) -> None:
    """Train on generated data of growing size. The runs are kept, as generated-SHAPE, for the app part."""
    for name in shapes.split(","):
        with TemporaryDirectory() as scratch:
            likes, items = write_files(Path(scratch), SHAPES[name])
            files, run = ["--interactions", likes, "--items", items], f"generated-{name}"
            print(SHAPES[name])
            print(f"  ecf check {ecf(['check', *files], artifacts_folder())}")
            print(f"  ecf train {ecf(['train', *files, '--name', run, '--overwrite'], artifacts_folder())}")
            if peer:
                print(
                    f"  ALS       {python([als.__file__, likes, Path(scratch, 'als')], artifacts_folder())}"
                )
        manifest = read_manifest(artifacts_folder() / run)
        stages = ", ".join(f"{stage} {seconds:.1f} s" for stage, seconds in manifest.seconds.items())
        accuracy = ", ".join(f"{model} {row['ndcg@20']:.3f}" for model, row in manifest.metrics.items())
        print(f"  {stages}; NDCG@20: {accuracy}", flush=True)
