#pragma once

#include "core/ptx/module.h"
#include "core/ptx/reader.h"

#include <array>

namespace kp::ptx {

/// Follows the .loc and .file directives of a text.
class LineInfo {
public:
    /// Returns false where neither comes next. Throws Error for one that is malformed.
    bool take(Reader& reader);
    /// For text that may not be PTX: a malformed one is dropped.
    bool takeLeniently(Reader& reader);
    /// A call in one function was never inlined by way of another's lines.
    void startFunction();

    std::map<std::uint32_t, std::string> files;
    std::vector<Location> locations{1}; ///< The first is the unknown place.
    std::uint32_t current = 0;          ///< In `locations`.

private:
    using Place = std::array<std::uint32_t, 3>; ///< File, line and column.

    static Place takePlace(Reader& reader);
    void takeFile(Reader& reader);
    void takeLocation(Reader& reader);
    std::uint32_t add(Reader& reader, const Place& place, std::optional<std::uint32_t> inlinedAt);

    std::map<Place, std::uint32_t> m_latest;
};

} // namespace kp::ptx
