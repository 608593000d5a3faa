#pragma once

#include "core/compile/nvcc/work_folder.h"
#include "core/toolkit/toolkit.h"

namespace kp {

/// Adds to the output's dependencies all that nvcc's programs have opened or sought since the folder's trace was last
/// taken: headers, files of options, libraries and the programs themselves.
///
/// `witness` is a file that only the program that matters would touch, such as the preprocessor or the linker. If the
/// trace lacks it, that program was not seen, and the output cannot be cached. Throws Error where nvcc went
/// past the folder to a header that has unsaved edits.
void recordDependencies(const CompileRequest& request, const Toolkit& toolkit, WorkFolder& folder,
                        const fs::path& witness, CompileOutput& output);

} // namespace kp
