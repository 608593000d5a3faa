#pragma once

#include "core/project/project.h"

namespace kp {

/// The latest. A project is saved in the earliest format that can express it.
inline constexpr int projectFormatVersion = 2;

bool isProjectFile(const fs::path& path);

/// `file` is where the text is from, or will go: paths in the text are relative to its folder.
/// Throws Error, with the line, for text that is malformed, has an unknown key, or is of a later format.
Project parseProject(std::string_view text, const fs::path& file);
std::string formatProject(const Project& project, const fs::path& file);

/// Reads a .kpad file, or gives the defaults for any other. The source is not read.
Project openProject(const fs::path& file);
void saveProject(const Project& project, const fs::path& file);

} // namespace kp
