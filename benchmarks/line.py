"""LINE against the authors' C++ and GRAPE, in one run: edges per second, and quality at equal samples."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import torch

from benchmarks.graphs import accuracy, planted
from graphscreen.embed.line import LINE

GRAPE = """
import sys, time
from ensmallen import Graph, models
graph = Graph.from_csv(edge_path=sys.argv[1], edge_list_separator=" ", edge_list_header=False, directed=True,
                       sources_column_number=0, destinations_column_number=1, verbose=False)
graph.enable(vector_sources=True)
model = models.SecondOrderLINE(embedding_size=128, epochs=2, use_scale_free_distribution=True, verbose=False)
start = time.perf_counter()
model.fit_transform(graph)
print(2 * graph.get_number_of_directed_edges() / (time.perf_counter() - start))
"""


def write_edges(edges, path):
    both = np.concatenate([edges, edges[::-1]], axis=1)
    table = pa.table({"a": both[0], "b": both[1], "weight": np.ones(both.shape[1], np.int8)})
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(include_header=False, delimiter=" "))


def theirs(program, path, nodes, order, millions):
    """The authors' vectors, and the seconds between their last set-up line and their closing one."""
    out = path.with_suffix(".vectors")
    options = f"-binary 1 -size 128 -negative 5 -threads 2 -order {order} -samples {millions}".split()
    command = ["stdbuf", "-oL", program, "-train", path, "-output", out, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as run:
        for line in run.stdout:
            if line.startswith("---"):
                start = time.perf_counter()
            elif line.startswith("Total time"):
                seconds = time.perf_counter() - start
    vectors, data = np.zeros((nodes, 128), np.float32), out.read_bytes()
    at = data.index(b"\n") + 1
    while at < len(data):
        space = data.index(b" ", at)
        vectors[int(data[at:space])] = np.frombuffer(data, np.float32, 128, space + 1)
        at = space + 514
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12), seconds


def ours(edges, nodes, order, millions):
    model = LINE(torch.from_numpy(edges), order=("first", "second")[order - 1], num_nodes=nodes)
    model.fit(1000).reset_parameters()  # compiles the kernel
    start = time.perf_counter()
    model.fit(int(millions * 1e6), threads=2)
    seconds = time.perf_counter() - start
    return model().detach().numpy(), seconds


def labelled(name):
    folder = Path(os.environ["GRAPHSCREEN_TEST_DATA"], "graphs", name)
    edges, labels = (np.loadtxt(folder / f, str, delimiter=",", skiprows=1) for f in ("edges.csv.gz", "labels.csv.gz"))
    names, edges = np.unique(edges, return_inverse=True)
    class_of = dict(labels)
    return np.ascontiguousarray(edges.reshape(-1, 2).T), np.array([class_of[name] for name in names])


def compare(name, edges, classes, orders, millions, program, path):
    results = {"graphscreen": [ours(edges, len(classes), order, millions) for order in orders]}
    write_edges(edges, path)
    if program:
        results["authors"] = [theirs(program, path, len(classes), order, millions) for order in orders]
    speeds = {}
    for who, parts in results.items():
        speeds[who] = len(orders) * millions / sum(seconds for _, seconds in parts)
        quality = accuracy(np.hstack([vectors for vectors, _ in parts]), classes)
        print(f"{name}, {who}: {speeds[who]:.2f}M edges/s, accuracy {quality:.3f}", flush=True)
    return speeds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--authors", help="the path of the authors' compiled `line` program")
    parser.add_argument("--grape", help="the path of a Python that has the package grape")
    parser.add_argument("--millions", type=int, default=200, help="samples on the generated graph")
    parser.add_argument("--curve", action="store_true", help="instead, show quality by samples per node")
    options = parser.parse_args()
    graphs = {name: labelled(name) for name in ("dblp-tridnr", "planetoid-pubmed")}
    if options.curve:
        generated = {"sparse": planted(100_000, 300_000), "dense": planted(20_000, 900_000)}
        for name, (edges, classes) in (graphs | generated).items():
            found = {}
            for per_node in (100, 200, 400, 800, 1600):
                model = LINE(torch.from_numpy(edges), num_nodes=len(classes)).fit(per_node * len(classes))
                found[per_node] = round(float(accuracy(model().detach().numpy(), classes, 5000)), 3)
            print(f"{name}, accuracy by samples per node: {found}", flush=True)
        return
    large = planted(1_000_000, 10_000_000)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.txt")
        for name, graph in graphs.items():
            compare(name, *graph, (1, 2), 20, options.authors, path)
        compare("planted, 500,000 links", *planted(50_000, 500_000), (2,), 25, options.authors, path)
        speeds = compare("planted, second order", *large, (2,), options.millions, options.authors, path)
        if options.grape:
            environment = os.environ | {"RAYON_NUM_THREADS": "2"}
            speeds["GRAPE"] = float(subprocess.check_output([options.grape, "-c", GRAPE, path], env=environment)) / 1e6
    for who in sorted(speeds.keys() - {"graphscreen"}):
        print(f"{speeds['graphscreen'] / speeds[who]:.1f} times {who} ({speeds[who]:.2f}M edges/s)")


if __name__ == "__main__":
    main()
