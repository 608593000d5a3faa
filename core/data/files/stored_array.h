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

/// Records that are made when they are first read, and then kept.
ElementSource lazyRecords(std::uint64_t recordBytes, std::function<Bytes()> make);

} // namespace kp
