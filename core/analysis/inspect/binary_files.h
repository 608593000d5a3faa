#pragma once

#include "core/analysis/inspect/inspection.h"

/// The files that an inspected binary is exported to and launched from.
namespace kp {

/// CUBIN, PTX or both, in that order.
std::vector<BinaryFormat> formatsIn(const BinaryImage& image);

/// "saxpy.sm_90.cubin". It is a plain name, whatever the binary calls its kernels.
fs::path suggestedFileName(const BinaryImage& image, BinaryFormat format);

/// The file that was opened by its name, where it is a binary without any tool's framing.
std::optional<fs::path> launchableOriginal(const Inspection& inspection);

/// Writes it to our data folder, where no purge takes it away, and gives its path. Throws Error.
fs::path copyForLaunch(const BinaryImage& image, BinaryFormat format);

} // namespace kp
