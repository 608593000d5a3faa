#pragma once

#include "core/base/bytes.h"
#include "core/setup/launch_setup.h"
#include "core/types/kernel.h"

namespace kp {

enum class ArgumentKind {
    Scalar,    ///< A number, or an array of them.
    Buffer,    ///< A pointer.
    Texture,   ///< A texture or a surface object.
    TensorMap, ///< A CUtensorMap, or a pointer to one.
};

/// One row of the launch form: a parameter, or a field of a struct that is passed by value.
struct ArgumentSlot {
    std::string path; ///< "n", "box.low.x", "taps[1].gain".
    /// Scalar or Enum: an expression (an enumerator's name is one). Pointer: a buffer, another buffer's path, or
    /// `null`. Array, of numbers: a list, or one value for all.
    Type type;
    std::size_t parameter = 0;
    std::uint64_t offset = 0; ///< Within the parameter.
    unsigned bitOffset = 0;
    unsigned bitWidth = 0;

    /// As far as the type tells. A plain 64-bit integer can be given a texture too.
    ArgumentKind kind() const;
    /// A pointer can, and so can a 64-bit integer.
    bool canHoldAddress() const;
};

std::vector<ArgumentSlot> argumentSlots(const Kernel& kernel);

/// Clears the bits of a parameter's value that belong to one of its slots.
void clearSlots(std::span<const ArgumentSlot> all, std::size_t parameter, Bytes& value);

/// Rewrites a list given for a whole struct, `v = 1, 2`, as one text for each slot: `v.x = 1`, `v.y = 2`.
/// Throws SetupError for a name that the kernel does not have, or a list of the wrong length.
std::vector<NamedText> spreadOverSlots(const Kernel& kernel, const std::vector<NamedText>& arguments);

/// The arguments that still name something in the kernel, which an edit may have changed since they were stored.
std::vector<NamedText> withoutStaleArguments(const Kernel& kernel, std::vector<NamedText> arguments);

} // namespace kp
