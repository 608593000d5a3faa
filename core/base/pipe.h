#pragma once

#include "core/base/file_descriptor.h"

#include <initializer_list>

namespace kp {

/// Failures throw std::system_error.
struct Pipe {
    Pipe();

    /// Writes as much as fits without a wait, and says how much that was.
    std::size_t offer(ByteView bytes) const;

    FileDescriptor readingEnd;
    FileDescriptor writingEnd;
};

/// Returns once a read from one of them would not block, or the patience is spent.
void waitForAny(std::initializer_list<const FileDescriptor*> sources, std::chrono::milliseconds patience);

} // namespace kp
