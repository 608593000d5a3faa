#pragma once

#include "core/base/files.h"
#include "core/data/buffer_spec.h"

namespace kp {

/// What the text of a buffer can refer to.
struct BufferContext {
    std::uint64_t seed = 0;
    NameLookup lookup;
    fs::path folder; ///< What the name of a file is relative to.
};

/// Reads a buffer as NumPy spells it, such as `rand(rows, cols)`, or as `@input.npy`. Throws Error, naming the cause.
/// Buffers of different names get different random data from one seed.
BufferSpec parseBufferSpec(std::string name, ElementType element, std::string_view text, const BufferContext& context);

/// Whether the text is a generator or a file, right or wrong, rather than an expression or a list.
bool describesBuffer(std::string_view text);

/// Adds the numbers of a list, however it is bracketed, to the spec's values. Throws Error.
void setListedValues(BufferSpec& spec, std::string_view list, const NameLookup& lookup);

} // namespace kp
