#pragma once

#include "core/exports/export_layout.h"

namespace kp::exports {

/// Throws Error for what CuPy cannot launch.
std::string cupyScript(const ExportLayout& layout);

/// It builds extension.cu of the export's folder.
std::string torchScript(const ExportLayout& layout);
std::string torchExtension(const ExportLayout& layout);

} // namespace kp::exports
