#pragma once

#include "core/setup/launch_scope.h"

/// Buffers whose contents point to one another.
namespace kp {

/// The type as a cast names it.
std::string castNameOf(const Type& type);

/// The first of that name that the type is, holds or points to, and of which more than the size is known; or null.
const Type* findTypeWithin(const Type& type, std::string_view name);

/// As ElementType::of(), but the pointers in a struct are lanes too, so that they are shown and compared.
ElementType elementWithPointers(const Type& type);

/// The element of the set-up's buffer of that name.
ElementType elementOfBuffer(const LaunchSetup& setup, std::string_view name, const Type& type);

/// Those of LaunchSetup::buffers. Throws SetupError.
std::vector<BufferSpec> planDeclaredBuffers(const LaunchSetup& setup, LaunchScope& scope);

/// Gives the buffers their stored addresses, and marks those that hold pointers. Throws SetupError.
void linkBuffers(const LaunchSetup& setup, LaunchScope& scope, std::span<BufferSpec> buffers);

} // namespace kp
