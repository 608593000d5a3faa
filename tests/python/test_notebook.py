import shutil

import numpy
import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output


@pytest.fixture
def cell():
    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "kernelpad")
    shell.user_ns["x"] = numpy.zeros(32, "float32")

    def run(options, text):
        with capture_output() as shown:
            shell.run_cell_magic("kernelpad", options, text)
        return shown.stdout, shown.outputs[0].data, shell.user_ns["x"]

    return run


def test_a_kernel_takes_the_notebooks_array(cell):
    printed, shown, x = cell("--device cpu --profile --grid 1 --block 17 --arg x=$x",
                             '__global__ void k(float* x) {\n x[2 * threadIdx.x] = 1;\n if (!threadIdx.x) printf("<b>");\n}')
    assert printed == "<b>" and x.tolist() == [1, 0] * 16
    assert "Line 3: Thread (16,0,0)" in shown["text/plain"]
    assert "Lanes of one warp" in shown["text/html"]
    assert "<iframe sandbox" in shown["text/html"] and "<b>" not in shown["text/html"]


@pytest.mark.skipif(not shutil.which("nvcc"), reason="A whole program needs nvcc.")
def test_a_program_runs_from_its_main(cell):
    printed, shown, _ = cell("--device cpu", '#include <cstdio>\nint main() { puts("hello"); return 4; }')
    assert printed == "hello\n" and "exited with 4" in shown["text/plain"]


def test_a_compile_error_names_the_cells_line(cell):
    with pytest.raises(UsageError, match='Line 3: identifier "b"'):
        cell("", "__global__ void k(int* a) {\n *a = b;\n}")
