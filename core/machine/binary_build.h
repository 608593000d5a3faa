#pragma once

#include "core/machine/build_flow.h"

/// Launching a CUBIN, PTX or fatbin. It is the `sourcePath` of a Project, and BuildFlow reads it instead of compiling.
namespace kp {

/// By its ending, or else by its first bytes.
bool isBinaryFile(const fs::path& file);

/// Whether it was read from such a file. Its kernels' parameters are then guesses; see kernelToLaunch().
bool isBinaryBuild(const Build& build);

/// Takes the image that suits `target` best, with PTX for the simulator where the file has any. Throws Error.
BuildResult buildFromBinary(const BuildInput& input, const Target& target);

/// Says that the kernel's types are a guess, and which. Empty where the project gives them, or none are needed.
std::string describeGuessedTypes(const Project& project, const Build& build, const Kernel& kernel);

} // namespace kp
