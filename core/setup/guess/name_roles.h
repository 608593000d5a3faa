#pragma once

#include <string_view>

namespace kp {

/// What people usually mean by a parameter's name. It steers guesses only; types always come from the compiler.
enum class NameRole {
    Count,  ///< n, size, numElements
    Width,  ///< cols, width, nx
    Height, ///< rows, height, ny, M
    Depth,  ///< depth, nz, K
    Pitch,  ///< lda, pitch
    Start,  ///< offset, begin
    Repeats,
    Other,
};

/// `path` may lead into a struct; its last part counts.
NameRole roleOfName(std::string_view path);

/// For a pointer: out, dst, result.
bool namesAnOutput(std::string_view path);

} // namespace kp
