"""What keeps the source easy to find one's way in."""

import ast
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

import nodalong

WITHOUT_CONTRIB = """
import cv2, numpy, nodalong
vars(cv2).pop("CascadeClassifier", None)
assert len(nodalong.methods()) > 20
from nodalong.perception.classical.viola_jones import detect
try:
    detect(numpy.zeros((50, 50, 3), "uint8"), 20)
except nodalong.NodalongError as error:
    print(error)
"""


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_bytes()) for path in Path(nodalong.__file__).parent.rglob("*.py"))
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("nodalong", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def test_only_a_method_that_needs_contrib_fails_without_it():
    done = subprocess.run([sys.executable, "-c", WITHOUT_CONTRIB], capture_output=True, text=True)
    assert "opencv-contrib-python-headless" in done.stdout, done.stderr
