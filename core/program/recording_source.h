#pragma once

#include "core/machine/build_flow.h"
#include "core/program/recording.h"
#include "core/program/recording_folder.h"

namespace kp {

/// A launch's kernel as a project builds it: on its own, and with the names and types of its parameters.
struct RebuiltKernel {
    BuildInput input;
    std::shared_ptr<const Build> build;
    Kernel kernel;
};

/// The name in the source of a program's kernel or variable, whichever compiler made the symbol.
std::string declaredNameOf(const std::string& symbol);

/// From the program's own files, with NVRTC, or with nvcc where only that will do. Throws Error where neither does.
RebuiltKernel rebuildKernel(BuildFlow& builds, const LaunchMoment& moment, const std::stop_token& stop);

/// Copies the source and the user's headers, and gives the project that builds the copies.
Project copySources(const RebuiltKernel& original, RecordingFolder& folder);

} // namespace kp
