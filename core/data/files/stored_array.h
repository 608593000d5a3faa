#pragma once

#include "core/base/files.h"
#include "core/data/buffer_spec.h"

#include <memory>

namespace kp {

/// The numbers in a file, with the file's own types.
struct StoredArray {
    std::vector<std::uint64_t> shape;
    ElementType record; ///< Has a lane for each column, channel or field.
    ElementSource read; ///< Records, row-major and little-endian.
    std::vector<std::string> notes;

    std::uint64_t recordCount() const;
};

/// The place of the name that is spelled as `wanted`, or else of the only one that is so in another case.
std::optional<std::size_t> findField(std::span<const std::string_view> names, std::string_view wanted);

/// Records that are made when they are first read, and then kept.
ElementSource lazyRecords(std::uint64_t recordBytes, std::function<Bytes()> make);

} // namespace kp
