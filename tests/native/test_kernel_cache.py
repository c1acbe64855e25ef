"""The compiled path only ever saves time. Whatever stops it, the job runs in NumPy."""

import os
import subprocess
import sys

import numpy as np
import pytest
from support import LARGE_JOB, LONG_JUMP, flipped, modules_after, stepped_as_an_array

from lifestore import Pattern

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs $XDG_CACHE_HOME and prctl")


@pytest.fixture(scope="module")
def large_job():
    """Runs one in a new process, insists on the right result, and returns what it says."""
    expected = stepped_as_an_array(Pattern.random("1024x1024", seed=1).place(), 500)

    def run(first="", **environment):
        program = f"import lifestore, numpy\n{first}\nnumpy.save('a.npy', {LARGE_JOB}.to_numpy())"
        variables = os.environ | {name: str(value) for name, value in environment.items()}
        command = [sys.executable, "-c", program]
        result = subprocess.run(command, env=variables, capture_output=True, text=True)
        if result.returncode == 77:
            pytest.skip("This system cannot forbid executable memory.")
        assert result.returncode == 0, result.stderr
        assert np.array_equal(np.load("a.npy"), expected)
        return result.stderr

    return run


def cached(folder):
    return {path.name: path.read_bytes() for path in folder.glob("lifestore/*.o")}


def test_a_large_job_runs_compiled_and_never_imports_numba():
    assert modules_after(LARGE_JOB) & {"numba", "llvmlite"} == {"llvmlite"}


def test_a_corrupt_cache_is_written_again_and_no_numba_setting_reaches_it(large_job, tmp_path):
    assert "Compiling" in large_job(XDG_CACHE_HOME=tmp_path)
    ((name, sound),) = cached(tmp_path).items()
    (tmp_path / "lifestore" / name).write_bytes(flipped(sound))
    (tmp_path / ".numba_config.yaml").write_text("opt: 0")
    settings = {"NUMBA_DISABLE_JIT": 1, "NUMBA_OPT": 0, "NUMBA_BOUNDSCHECK": 1}
    assert "NumPy" not in large_job(XDG_CACHE_HOME=tmp_path, **settings)
    assert cached(tmp_path) == {name: sound}
    assert large_job(XDG_CACHE_HOME=tmp_path) == ""


def test_a_first_jump_waits_for_one_compile_which_later_jobs_share(large_job, tmp_path):
    assert large_job(LONG_JUMP, XDG_CACHE_HOME=tmp_path).count("Compiling") == 1
    assert len(cached(tmp_path)) == 2


def test_a_cache_that_cannot_be_written_gives_right_results(large_job, tmp_path):
    (tmp_path / "file").touch()  # Not even root can make a folder below a file.
    assert "Compiling" in large_job(XDG_CACHE_HOME=tmp_path / "file" / "cache")


@pytest.mark.parametrize(
    "obstacle",
    [
        "import sys; sys.modules['llvmlite'] = None",
        # PR_SET_MDWE, as a hardened service has it.
        "import ctypes; ctypes.CDLL(None).prctl(65, 1, 0, 0, 0) and exit(77)",
    ],
)
def test_whatever_stops_the_kernel_the_job_runs_in_numpy_and_says_so(large_job, tmp_path, obstacle):
    assert "NumPy takes over, and is slow" in large_job(obstacle, XDG_CACHE_HOME=tmp_path)


def test_a_compiler_that_ends_without_a_word_is_named_with_its_code(large_job, tmp_path):
    said = large_job("import sys; sys.executable = 'false'", XDG_CACHE_HOME=tmp_path)
    assert "ended with code 1). NumPy takes over, and is slow" in said


def test_output_that_is_no_machine_code_is_neither_run_nor_kept(large_job, tmp_path):
    said = large_job("import sys; sys.executable = 'echo'", XDG_CACHE_HOME=tmp_path)
    assert ("NumPy takes over" in said, cached(tmp_path)) == (True, {})


def test_the_cache_drops_its_oldest_machine_code(large_job, tmp_path):
    (folder := tmp_path / "lifestore").mkdir()
    for age in range(12):
        (old := folder / f"native.tile_kernel-{age}.o").touch()
        os.utime(old, (10**9 - age,) * 2)
    large_job(XDG_CACHE_HOME=tmp_path)
    ages = [name.split("-")[1][:-2] for name, code in cached(tmp_path).items() if not code]
    assert (sorted(ages), len(cached(tmp_path))) == (list("0123456"), 8)
