#pragma once

#include "core/exports/export_layout.h"

namespace kp::exports {

/// The user's source with its defines, and `exported::launch(buffers..., stream)`, which makes all the launches. A swap
/// exchanges the buffers that it is given. `folder` is the way from that code to the export's folder.
std::string launchingCode(const ExportLayout& layout, const fs::path& folder);

/// For nvcc, with paths from `folder`.
std::vector<std::string> nvccWords(const ExportLayout& layout, const fs::path& folder);

/// As C++ takes its address.
std::string addressOf(const Kernel& kernel);

} // namespace kp::exports
