#pragma once

#include "core/base/file_descriptor.h"
#include "core/device/device_range.h"

namespace kp {

/// The sparse file that a program and its server both map, as runtime_calls.h describes. Addresses are the program's.
class SharedFile {
public:
    /// Throws Error where it cannot be made.
    explicit SharedFile(DeviceAddress start);
    SharedFile(const SharedFile&) = delete;
    SharedFile& operator=(const SharedFile&) = delete;
    ~SharedFile();

    const FileDescriptor& descriptor() const { return m_file; }
    DeviceRange range() const;
    /// The range must lie in the file.
    std::span<std::uint8_t> bytesAt(DeviceRange range) const;
    /// Gives the pages of a range that starts on one back to the system. They read as zeros again.
    void discard(DeviceRange range) const;

private:
    FileDescriptor m_file;
    DeviceAddress m_start;
    void* m_mapping = nullptr;
};

} // namespace kp
