"""The cache of machine code only ever saves time."""

import sys

import numpy as np
import pytest
from support import LARGE_JOB, flipped, modules_after, stepped_as_an_array

from lifestore import Pattern

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs $XDG_CACHE_HOME")


@pytest.fixture(scope="module")
def large_job():
    """Runs one in a new process, insists on the right result, and returns what it imported."""
    expected = stepped_as_an_array(Pattern.random("1024x1024", seed=1).place(), 500)

    def run(cache_home):
        program = f"import numpy; numpy.save('after.npy', {LARGE_JOB}.to_numpy())"
        modules = modules_after(program, XDG_CACHE_HOME=str(cache_home))
        assert np.array_equal(np.load("after.npy"), expected)
        return modules

    return run


def test_a_large_job_runs_compiled_and_needs_numba_only_the_first_time():
    modules_after(LARGE_JOB)
    assert modules_after(LARGE_JOB) & {"numba", "llvmlite"} == {"llvmlite"}


@on_linux
def test_a_corrupt_cache_gives_right_results_and_is_written_again(large_job, tmp_path):
    large_job(tmp_path)
    corrupt = {path: flipped(path.read_bytes()) for path in tmp_path.glob("lifestore/**/*.o")}
    assert corrupt
    for path, code in corrupt.items():
        path.write_bytes(code)
    assert "numba" in large_job(tmp_path)
    assert [path for path, code in corrupt.items() if path.read_bytes() == code] == []
    assert large_job(tmp_path) & {"numba", "llvmlite"} == {"llvmlite"}


@on_linux
def test_a_cache_that_cannot_be_written_gives_right_results(large_job, tmp_path):
    (tmp_path / "file").touch()  # Not even root can make a folder below a file.
    assert "numba" in large_job(tmp_path / "file" / "cache")
