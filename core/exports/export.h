#pragma once

#include "core/run/run.h"

namespace kp {

enum class ExportForm { Cuda, CuPy, Torch };
constexpr auto enumNames(ExportForm /*tag*/) {
    using enum ExportForm;
    return EnumNames<ExportForm, 3>{{{Cuda, "cuda"}, {CuPy, "cupy"}, {Torch, "torch"}}};
}

/// Writes a planned run as a program that makes the same launches on the same data. Its data and headers go to the
/// folder NAME_files beside `file`. Gives the command that runs it. Throws Error, naming what that form cannot have.
std::string exportRun(const RunRequest& run, ExportForm form, const fs::path& file);

} // namespace kp
