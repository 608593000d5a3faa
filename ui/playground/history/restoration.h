#pragma once

#include "core/project/run_record.h"

namespace kp::ui {

class Workspace;

/// Puts a run's texts into the editor, as edits that can be undone, and its settings into the project. It writes no
/// file. Gives what they replaced, which undoes it. Throws Error, with nothing changed, where a header cannot be
/// opened.
RunInputs restoreInPlace(Workspace& workspace, RunInputs inputs);

} // namespace kp::ui
