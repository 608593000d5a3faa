#pragma once

#include "core/base/files.h"

/// CUTLASS and CuTe, which are headers only. Wherever they lie, they are a library and not the user's own code.
namespace kp {

/// By its path, or by its name in an #include.
bool isCutlassHeader(std::string_view path);

/// Whether a source includes some of it directly.
bool mentionsCutlass(std::string_view source);

/// The include folders of a copy of CUTLASS, given its top folder or one of those. Empty for any other folder.
std::vector<fs::path> cutlassFoldersAt(const fs::path& folder);

/// Where fetchCutlass() unpacks NVIDIA's wheel.
fs::path privateCutlassFolder();

/// Those of the copy that CUTLASS_PATH, CUTLASS_DIR or CUTLASS_HOME names, or else of one in a usual place.
std::vector<fs::path> findCutlass();

/// "4.2.0", from an include folder; empty where it does not say.
std::string cutlassVersionIn(const fs::path& includeFolder);

} // namespace kp
