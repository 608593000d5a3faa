#pragma once

#include <span>
#include <string_view>

namespace kp {

/// A file of the source tree that is built into the library, so that a lone kpad has it too.
struct EmbeddedFile {
    std::string_view path; ///< From the root of the tree.
    std::string_view text;
};

/// By path. core/CMakeLists.txt says which they are.
std::span<const EmbeddedFile> embeddedFiles();
/// Throws Error where there is none.
std::string_view embeddedText(std::string_view path);

} // namespace kp
