#pragma once

#include "core/data/buffer_spec.h"

#include <stop_token>

namespace kp {

/// Makes `spec`, which has its shape, a formula of its indices. `text` is one expression, or `{a, b}` with one for
/// each lane. Without `indexNames` they are i, j, k and so on. The formula may subscript `buffers`.
/// Throws Error for a mistake that shows without the data, and for a formula that would take too long.
void setFormula(BufferSpec& spec, std::string_view text, std::vector<std::string> indexNames, const NameLookup& lookup,
                std::span<const BufferSpec> buffers);

struct BufferContents {
    const BufferSpec* spec = nullptr;
    const std::uint8_t* data = nullptr;
};

/// Computes whole elements from `firstElement` on. Throws Error, naming the element, for a value that cannot be
/// computed or does not fit.
void fillByFormula(const BufferSpec& spec, std::span<const BufferContents> buffers, std::uint64_t firstElement,
                   std::span<std::uint8_t> target, const std::stop_token& stop);

} // namespace kp
