"""Run a submission so that a crash or an infinite loop fails only the cells that it affects."""

from time import monotonic
from typing import Any, override

from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode, v4
from nbgrader.preprocessors import Execute
from nbgrader.utils import is_grade, is_solution

NOTEBOOK_TIMEOUT_FACTOR = 5  # the notebook's timeout over a cell's, as the hand-outs state it
# These two limits keep a notebook small when a cell prints or plots in a loop.
MAX_OUTPUT_COUNT = 100  # outputs of one type in one cell
MAX_STREAM_LENGTH = 10_000  # characters in one printed output
NOT_RUN = "NotRun"  # the error name stored in a cell that was skipped or gave no result


class FaultTolerantExecute(Execute):
    """Keep a notebook whose kernel dies, and fail a test cell that has no result.

    nbgrader's own preprocessor discards the first, and gives full marks to the second.
    """

    @override
    def preprocess(self, nb: NotebookNode, resources: Any = None, km: Any = None) -> Any:
        self.deadline = monotonic() + NOTEBOOK_TIMEOUT_FACTOR * self.timeout
        self.stop_reason = ""
        return super().preprocess(nb, resources, km)

    @override
    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> Any:
        if cell.cell_type != "code":
            return cell, resources
        if monotonic() > self.deadline:
            self.stop_reason = self.stop_reason or "the notebook timed out"
        if not self.stop_reason:
            try:
                super().preprocess_cell(cell, resources, index)
            except DeadKernelError:
                self.stop_reason = "the kernel died"
            except CellTimeoutError:
                self.stop_reason = "a cell could not be interrupted"
        is_test = is_grade(cell) and not is_solution(cell)
        has_result = any(out.output_type in ("execute_result", "error") for out in cell.outputs)
        if self.stop_reason or (is_test and not has_result):
            reason = self.stop_reason or "a test showed no marks"
            error = v4.new_output("error", ename=NOT_RUN, evalue=reason, traceback=[reason])
            cell.outputs.append(error)
        return cell, resources

    @override
    def output(self, outs: list, msg: dict, display_id: str | None, cell_index: int) -> Any:
        if msg["msg_type"] == "stream":
            # nbgrader fails a test that writes to stderr, which any warning does.
            msg["content"].update(name="stdout", text=msg["content"]["text"][:MAX_STREAM_LENGTH])
        if sum(out.output_type == msg["msg_type"] for out in outs) < MAX_OUTPUT_COUNT:
            return super().output(outs, msg, display_id, cell_index)
        return None
